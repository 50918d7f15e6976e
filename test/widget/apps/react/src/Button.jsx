// The tests expect these exact line numbers.
import { forwardRef, memo } from "react";

function Button({ children, onClick }, ref) {
  return (
    <button type="button" ref={ref} onClick={onClick}>
      {children}
    </button>
  );
}

const Wrapped = memo(forwardRef(Button));

export { Wrapped as Button };
