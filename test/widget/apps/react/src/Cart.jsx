// The tests expect these exact line numbers.
import { useState } from "react";
import { Button } from "./Button.jsx";

function Card({ children }) {
  return <section>{children}</section>;
}

export function Cart() {
  const [count, setCount] = useState(1);

  return (
    <Card>
      <h1>Cart</h1>
      <p className="count">{count} in the cart</p>
      <Button onClick={() => setCount(0)}>Empty</Button>
      <hr />
      <Button onClick={() => setCount(count + 1)}>Pay</Button>
    </Card>
  );
}
