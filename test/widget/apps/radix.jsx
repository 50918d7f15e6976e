import { Dialog, DropdownMenu } from "radix-ui";
import { createRoot } from "react-dom/client";

const centred = { position: "fixed", top: "50%", left: "50%", translate: "-50% -50%", overflow: "hidden", padding: 24 };

createRoot(document.getElementById("app")).render(
  <>
    <Dialog.Root>
      <Dialog.Trigger>Edit address</Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay style={{ position: "fixed", inset: 0, background: "#0008" }} />
        <Dialog.Content style={{ ...centred, background: "white" }}>
          <Dialog.Title>Address</Dialog.Title>
          <Dialog.Description>Where parcels go.</Dialog.Description>
          <input aria-label="Street" />
          <Dialog.Close id="inside">Save</Dialog.Close>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
    <DropdownMenu.Root>
      <DropdownMenu.Trigger>Actions</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content style={{ background: "white" }}>
          <DropdownMenu.Item>Rename</DropdownMenu.Item>
          <DropdownMenu.Item id="inside">Delete</DropdownMenu.Item>
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  </>,
);
