/** Follows a chunk's name. Bytecode is safe only for the Node that made it, which V8 alone does not fully check. */
export const BYTECODE_SUFFIX = `.${process.version}-${process.platform}-${process.arch}`;
