<script>
</script>

<main>
  <Cart />
</main>
