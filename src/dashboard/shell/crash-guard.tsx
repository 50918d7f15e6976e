import { Component, type ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { Failure } from "../ui/states.tsx";

/** Keeps a view that cannot be drawn from blanking the page, navigation and all. */
export class CrashGuard extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Failure error={this.state.error}>
        <Button onClick={() => location.reload()}>Reload the page</Button>
      </Failure>
    );
  }
}
