<!-- The tests expect these exact line numbers. -->
<script setup>
import { ref } from "vue";
import Button from "./Button.vue";
import Card from "./Card.vue";

const count = ref(1);
</script>

<template>
  <Card>
    <h1>Cart</h1>
    <p class="count">{{ count }} in the cart</p>
    <p>{{ count + 10 }}</p>
    <p>{{ count + 20 }}</p>
    <Button @click="count = 0">Empty</Button>
    <hr />
    <Button @click="count++">Pay</Button>
  </Card>
</template>
