// Preloaded with --require, this makes the command take its pipes for a terminal of $COLUMNS columns.
const fs = require("node:fs");

const { fstatSync } = fs;
fs.fstatSync = (fd, ...rest) => (fd === 1 ? { isCharacterDevice: () => true } : fstatSync(fd, ...rest));
process.stdin.isTTY = true;
Object.assign(process.stdout, {
  isTTY: true,
  columns: Number(process.env.COLUMNS),
  hasColors: require("node:tty").WriteStream.prototype.hasColors,
});
