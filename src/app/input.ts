import * as z from "zod";
import { CoppiceError } from "../model/errors.ts";
import type { Operation } from "./operations/operation.ts";

/** Input from another process or an untyped program, as the operation takes it. */
export function checkedInput<Input>(
  { input }: Pick<Operation<Input>, "input"> & Partial<Pick<Operation<Input>, "run">>,
  given: unknown,
): Input {
  const { data, error } = z.strictObject(input(z)).safeParse(given ?? {});
  if (error) throw new CoppiceError("invalid_input", z.prettifyError(error));
  return data as Input;
}
