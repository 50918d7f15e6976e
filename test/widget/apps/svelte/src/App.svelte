<script>
import Cart from "./Cart.svelte";
</script>

<main>
  <Cart />
</main>
