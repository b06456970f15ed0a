import * as z from "zod";
import { CoppiceError } from "../model/errors.ts";
import type { Operation } from "./operations/operation.ts";

type Taking<Input> = Pick<Operation<Input>, "input"> & Partial<Pick<Operation<Input>, "run">>;

/** Input from a page or an untyped program, as the operation takes it. An unknown key is refused, as a likely slip. */
export function checkedInput<Input>({ input }: Taking<Input>, given: unknown): Input {
  return parsed(z.strictObject(input(z)), given);
}

/** The input of a call from another process. An unknown key is ignored, as it would be if the call were made here. */
export function sentInput<Input>({ input }: Taking<Input>, given: unknown): Input {
  return parsed(z.object(input(z)), given);
}

function parsed<Input>(schema: z.ZodType, given: unknown): Input {
  const { data, error } = schema.safeParse(given ?? {});
  if (error) throw new CoppiceError("invalid_input", z.prettifyError(error));
  return data as Input;
}
