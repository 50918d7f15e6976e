// An app that does as it is told on stdin. test/native/app.ts describes the lines.
using System;
using System.Linq;
using System.Text;
using System.Threading.Tasks;
using Loopback;

namespace Shop;

static class Cart
{
    public static async Task Charge(string reason)
    {
        await Task.Yield();
        throw new InvalidOperationException(reason, new ArithmeticException("No total"));
    }
}

sealed class Hostile : Exception
{
    public override string Message => throw new NotSupportedException();
}

static class App
{
    static async Task<Exception> Failure(string reason)
    {
        try { await Cart.Charge(reason); }
        catch (Exception error) when (reason != "hostile") { return error; }
        catch (Exception) { }
        return new Hostile();
    }

    static async Task Main(string[] arguments)
    {
        LoopbackReporter reporter = new(arguments[0], "shop", "2.4.1+77", directory: arguments[1], onProblem: problem =>
        {
            Console.Error.WriteLine(problem);
            throw new InvalidOperationException("The app's own listener fails");
        });
        while (Console.ReadLine() is { } line)
        {
            var bytes = line.Split(' ').Select(Convert.FromBase64String).ToArray();
            var words = bytes.Select(word => Encoding.UTF8.GetString(word)).ToArray();
            string[] answer = [];
            switch (words[0])
            {
                case "log":
                    reporter.Log(words[1]);
                    break;
                case "report":
                    var error = words[4] == "" ? null : await Failure(words[4]);
                    reporter.Report(words[1], words[2], words[3] == "" ? null : words[3], error, words[5] == "" ? null : bytes[5]);
                    break;
                case "capture":
                    reporter.Capture(await Failure(words[1]), screen: "Cart");
                    break;
                case "flush":
                    answer = [await reporter.FlushAsync() ? "true" : "false"];
                    break;
                case "history":
                    answer = [.. (await reporter.HistoryAsync()).SelectMany(one => new[] { one.Title, one.Status, one.Receipt ?? "" })];
                    break;
                case "progress" when await reporter.ProgressAsync(words[1]) is { } progress:
                    answer = [progress.Id, progress.Status, .. progress.Comments.Select(one => $"{one.Author}: {one.Body}")];
                    break;
            }
            Console.WriteLine(string.Join(' ', answer.Prepend("ok").Select(word => Convert.ToBase64String(Encoding.UTF8.GetBytes(word)))));
        }
    }
}
