import { forwardRef, memo } from "react";

export const Button = memo(
  forwardRef(function Button({ children, onClick }, ref) {
    return (
      <button type="button" ref={ref} onClick={onClick}>
        {children}
      </button>
    );
  }),
);
