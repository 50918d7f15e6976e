import { describe, expect, it } from "vitest";
import { findDotnet } from "../support/toolchains.ts";
import { useApp } from "./app.ts";
import { keepsEveryPromise, reportedError } from "./promises.ts";

const toolchain = findDotnet();

describe.skipIf(!toolchain)("the C# client", () => {
  const app = useApp({
    toolchain,
    files: [
      "examples/csharp/LoopbackReporter.cs",
      ...["App.cs", "App.csproj", "nuget.config"].map((name) => `test/native/apps/${name}`),
    ],
    compile: () => ["dotnet", "build", "--disable-build-servers", "--output", "out"],
    run: (folder) => ["dotnet", `${folder}/out/App.dll`],
  });

  keepsEveryPromise(app, /^dotnet$/);

  it("sends an async stack that the hub reads into frames and causes", async () => {
    const { error } = await reportedError(app, "Declined");

    expect(error).toMatchObject({
      type: "System.InvalidOperationException",
      causes: [{ type: "System.ArithmeticException", message: "No total" }],
    });
    expect(error.frames).toMatchObject([
      { module: "Shop.Cart", function: "Charge", file: expect.stringMatching(/App\.cs$/), line: 15, in_app: true },
      { module: "Shop.App", function: "Failure" },
    ]);
  });

  it("reports an exception whose own message throws", async () => {
    expect((await reportedError(app, "hostile")).title).toBe("Shop.Hostile");
  });
});
