import { describe, expect, it } from "vitest";
import { findKotlin } from "../support/toolchains.ts";
import { useApp } from "./app.ts";
import { keepsEveryPromise, reportedError } from "./promises.ts";

const toolchain = findKotlin();

describe.skipIf(!toolchain)("the Kotlin client", () => {
  const app = useApp({
    toolchain,
    files: ["examples/kotlin/LoopbackReporter.kt", "test/native/apps/App.kt"],
    compile: () => ["kotlinc", "-Werror", "-include-runtime", "-d", "app.jar", "LoopbackReporter.kt", "App.kt"],
    run: (folder) => ["java", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", `${folder}/app.jar`, "shop.AppKt"],
  });

  keepsEveryPromise(app, /^jvm$/);

  it("sends a stack that the hub reads into frames and causes", async () => {
    const { error } = await reportedError(app, "Declined");

    expect(error).toMatchObject({
      type: "java.lang.IllegalStateException",
      causes: [{ type: "java.lang.ArithmeticException", message: "No total" }],
    });
    expect(error.frames[0]).toEqual({
      module: "shop.Cart",
      function: "charge",
      file: "App.kt",
      line: 10,
      in_app: true,
    });
  });

  it("reports an exception whose own message throws", async () => {
    expect((await reportedError(app, "hostile")).title).toBe("shop.Hostile");
  });
});
