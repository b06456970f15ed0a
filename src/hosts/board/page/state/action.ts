import { useRef, useState } from "preact/hooks";

export interface Action {
  isBusy: boolean;
  /** Why the last try failed. */
  error: Error | undefined;
  /** Does nothing while an earlier try is under way. */
  run(work: () => Promise<unknown>): Promise<void>;
}

export function useAction(earlierError?: Error): Action {
  const [state, setState] = useState({ isBusy: false, error: earlierError });
  const isUnderWay = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    setState({ isBusy: true, error: undefined });
    const error = await work().then(
      () => undefined,
      (thrown: Error) => thrown,
    );
    isUnderWay.current = false;
    setState({ isBusy: false, error });
  }
  return { ...state, run };
}
