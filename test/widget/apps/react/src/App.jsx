import { Cart } from "./Cart.jsx";

export function App() {
  return (
    <main>
      <Cart />
    </main>
  );
}
