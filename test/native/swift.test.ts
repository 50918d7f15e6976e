import { describe, expect, it } from "vitest";
import { startTestHub } from "../support/hub.ts";
import { findSwift } from "../support/toolchains.ts";
import { useApp } from "./app.ts";
import { keepsEveryPromise, reportedError } from "./promises.ts";

const toolchain = findSwift();

describe.skipIf(!toolchain)("the Swift client", () => {
  const app = useApp({
    toolchain,
    files: ["examples/swift/LoopbackReporter.swift", "test/native/apps/App.swift"],
    compile: (folder) => [
      ...["swiftc", "-swift-version", "6", "-warnings-as-errors", "-module-name", "Shop", "-o", `${folder}/Shop`],
      ...(process.platform === "linux" ? ["-Xlinker", "--export-dynamic"] : []),
      ...[`${folder}/LoopbackReporter.swift`, `${folder}/App.swift`],
    ],
    run: (folder) => [`${folder}/Shop`],
  });

  keepsEveryPromise(app, /^(swift|macos)$/);

  it("sends the place where an error was caught, as frames and as a source line", async () => {
    const { error, code } = await reportedError(app, "Declined");

    expect(error.type).toBe("Shop.Declined");
    expect(error.frames[0]).toMatchObject({ module: "Shop", function: "Shop.Cart.charge", in_app: true });
    expect(code).toEqual([{ file: "Shop/App.swift", line: 15 }]);
  });

  it("does the same for an error that was kept for a person's report", async () => {
    const hub = await startTestHub();
    const running = app.launch(hub.url);
    await running.report("Pay does nothing", { error: "Declined" });
    await running.flush();

    const [{ error, code }] = await hub.items();
    expect([error.frames[0].function, code[0].line]).toEqual(["Shop.Cart.charge", 11]);
  });
});
