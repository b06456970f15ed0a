export { CoppiceError } from "./model/errors.ts";
