<!-- The tests expect these exact line numbers. -->
<script>
import Button from "./Button.svelte";

let count = $state(1);

function empty() {
  count = 0;
}
</script>

<section>
  <h1>Cart</h1>
  <p class="count">{count} in the cart</p>
  <Button onclick={empty}>Empty</Button>
  <hr />
  {#if count > 0}
    <Button onclick={() => count++}>Pay</Button>
  {/if}
</section>
