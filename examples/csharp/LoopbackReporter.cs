#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net.Http;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json.Nodes;
using System.Threading.Tasks;

namespace Loopback;

/// <summary>
/// Files reports with a Loopback Hub. Make one at launch, and keep it for the life of the app. No method throws or
/// holds up its caller. A report stays on disk until the hub has it.
/// </summary>
/// <example><code>
/// var reporter = new LoopbackReporter("http://127.0.0.1:7077", "shop");
/// reporter.Report("Pay does nothing", screen: "Checkout");
/// </code></example>
public sealed class LoopbackReporter
{
    /// <summary>How the work on a report is going: open, triaged, in_progress, fixed, verified or wontfix.</summary>
    public sealed record Progress(string Id, string Status, IReadOnlyList<Comment> Comments);

    public sealed record Comment(string? Author, string Body);

    /// <summary>The status is the hub's, or else waiting (not sent yet), refused or unknown (no answer).</summary>
    public sealed record Entry(string Key, string Title, string Status, string? Receipt);

    /// <summary>A report on its way. The key names its files, and is its idempotency key on every try.</summary>
    private sealed record Parcel(string Key, byte[] Json, byte[]? Screenshot);

    private const int MostKept = 100;
    private static readonly HttpClient Http = new() { Timeout = TimeSpan.FromSeconds(30) };

    private readonly string hub, project, directory, device;
    private readonly string? release;
    private readonly Action<string>? onProblem;
    private readonly object gate = new();
    private readonly Queue<string> tail = new();

    // Two chains of tasks, so that a hub that hangs never delays a report's way to the disk.
    private Task latestSave = Task.CompletedTask;
    private Task<bool> latestRound = Task.FromResult(true);
    private bool isRoundQueued, isRetryScheduled;
    private long lastStamp;
    private int pauseSeconds = 1;

    /// <summary><paramref name="onProblem"/> hears, on any thread, why something was not kept or sent.</summary>
    public LoopbackReporter(
        string hub, string project, string? release = null, string? device = null, string? directory = null,
        Action<string>? onProblem = null)
    {
        var appData = Environment.GetFolderPath(
            Environment.SpecialFolder.LocalApplicationData, Environment.SpecialFolderOption.DoNotVerify);
        var version = Assembly.GetEntryAssembly()?.GetCustomAttribute<AssemblyInformationalVersionAttribute>();
        this.hub = $"{hub}".TrimEnd('/');
        this.project = project;
        this.release = release ?? version?.InformationalVersion;
        this.device = device ?? $"{RuntimeInformation.OSDescription}, {RuntimeInformation.OSArchitecture}";
        this.directory = directory ?? Path.Join(appData, "Loopback", project);
        this.onProblem = onProblem;
        _ = SendWaitingAsync();
    }

    /// <summary>Adds a line to the log tail. Each report carries the last 50.</summary>
    public void Log(string line)
    {
        lock (gate)
        {
            if (tail.Count == 50) tail.Dequeue();
            tail.Enqueue(Clip(line, 3000) ?? "");
        }
    }

    /// <summary>Files what a person wrote, as an item of its own. The screenshot is a PNG of at most 10 MB.</summary>
    public void Report(
        string title, string details = "", string? screen = null, Exception? error = null, byte[]? screenshot = null)
    {
        JsonObject words = new()
        {
            ["reporter"] = "human",
            ["title"] = Clip(title, 1000),
            ["body"] = Clip(details, 20_000),
        };
        Submit(words, screen, error, screenshot);
    }

    /// <summary>Files a caught error. The hub counts repeats of it on one item.</summary>
    public void Capture(Exception error, string? screen = null) => Submit([], screen, error, null);

    /// <summary>Tries to send now, and tells whether nothing is left waiting.</summary>
    public Task<bool> FlushAsync() => AfterSaving(SendWaitingAsync);

    /// <summary>The reports made on this device, newest first.</summary>
    public Task<IReadOnlyList<Entry>> HistoryAsync() => AfterSaving<IReadOnlyList<Entry>>(async () =>
    {
        List<Entry> entries = [];
        var isReachable = true;
        foreach (var key in Keys("json").Union(Keys("note")).OrderDescending(StringComparer.Ordinal))
        {
            // The note is written before the report is removed, so in this order one of the two is found.
            var report = Parse(Read(key, "json"));
            var note = Parse(Read(key, "note"));
            var receipt = Text(note, "receipt");
            var status = note is null ? "waiting" : receipt is null ? "refused" : "unknown";
            if (receipt is not null && isReachable)
            {
                try { status = (await AskAsync(receipt))?.Status ?? status; }
                catch (Exception) { isReachable = false; }
            }
            entries.Add(new(key, TitleOf(note ?? report), status, receipt));
        }
        return entries;
    });

    /// <summary>Null if the hub cannot be reached or does not know the receipt.</summary>
    public Task<Progress?> ProgressAsync(string receipt) => Task.Run(async () =>
    {
        try { return await AskAsync(receipt); }
        catch (Exception) { return null; }
    });

    private void Submit(JsonObject fields, string? screen, Exception? error, byte[]? screenshot)
    {
        var now = DateTimeOffset.UtcNow;
        fields["project"] = project;
        fields["source"] = "dotnet";
        fields["platform"] = "dotnet";
        fields["release"] = release;
        fields["device"] = device;
        fields["route"] = Clip(screen, 1000);
        fields["occurred_at"] = now.ToString("O");
        // Read at once, because a rethrow changes the stack. An exception's own Message or ToString may throw.
        if (error is not null)
        {
            fields["error"] = new JsonObject
            {
                ["type"] = error.GetType().ToString(),
                ["message"] = Clip(OrNull(() => error.Message), 10_000),
                ["stack"] = Clip(OrNull(error.ToString), 100_000),
            };
        }
        // The hub may hang up on a larger upload, which would look like an outage for ever.
        var png = screenshot is { Length: > 0 and <= 10 * 1024 * 1024 } ? screenshot : null;
        if (png != screenshot) Tell("The screenshot is empty or over 10 MB, and was left out.");

        lock (gate)
        {
            fields["console"] = new JsonArray([.. tail.Select(line => JsonValue.Create(line))]);
            lastStamp = Math.Max(lastStamp + 1, now.ToUnixTimeMilliseconds());
            var key = $"{lastStamp}-{Guid.NewGuid()}";
            latestSave = latestSave.ContinueWith(_ => Keep(new(key, Encode(fields), png)), TaskScheduler.Default);
        }
    }

    /// <summary>key.json and key.png wait to be sent, and key.note replaces them.</summary>
    private void Keep(Parcel parcel)
    {
        try
        {
            Directory.CreateDirectory(directory);
            if (parcel.Screenshot is { } png) Write(parcel.Key, "png", png);
            Write(parcel.Key, "json", parcel.Json);
            foreach (var key in Keys("json").SkipLast(MostKept)) Remove(key, "json", "png");
            _ = SendWaitingAsync();
        }
        catch (Exception failure)
        {
            Remove(parcel.Key, "png");
            Tell($"The report could not be kept on disk, so it gets one try: {failure.Message}");
            _ = SendEachAsync([parcel]);
        }
    }

    private Task<T> AfterSaving<T>(Func<Task<T>> work)
    {
        lock (gate) return latestSave.ContinueWith(_ => work(), TaskScheduler.Default).Unwrap();
    }

    /// <summary>Rounds run one at a time, and callers share a round that has not begun.</summary>
    private Task<bool> SendWaitingAsync()
    {
        lock (gate)
        {
            if (isRoundQueued) return latestRound;
            isRoundQueued = true;
            return latestRound = latestRound.ContinueWith(_ => RunRoundAsync(), TaskScheduler.Default).Unwrap();
        }
    }

    private async Task<bool> RunRoundAsync()
    {
        lock (gate) isRoundQueued = false;
        var waiting = Keys("json")
            .Select(key => Read(key, "json") is { } json ? new Parcel(key, json, Read(key, "png")) : null);
        var isEmpty = await SendEachAsync(waiting.OfType<Parcel>());
        lock (gate)
        {
            if (isEmpty) pauseSeconds = 1;
            if (isEmpty || isRetryScheduled) return isEmpty;
            isRetryScheduled = true;
            _ = RetryAsync(TimeSpan.FromSeconds(pauseSeconds));
            pauseSeconds = Math.Min(pauseSeconds * 2, 60);
        }
        return false;
    }

    private async Task RetryAsync(TimeSpan pause)
    {
        await Task.Delay(pause);
        lock (gate) isRetryScheduled = false;
        await SendWaitingAsync();
    }

    private async Task<bool> SendEachAsync(IEnumerable<Parcel> parcels)
    {
        try
        {
            var isEmpty = true;
            foreach (var parcel in parcels) isEmpty &= await SendAsync(parcel);
            return isEmpty;
        }
        catch (Exception failure)
        {
            Tell($"The hub at {hub} cannot be reached: {failure.Message}");
            return false;
        }
    }

    /// <summary>Tells whether the report is done with, because the hub has it or will never take it.</summary>
    private async Task<bool> SendAsync(Parcel parcel)
    {
        var (status, answer) = await RequestAsync("/ingest", parcel.Json, "application/json", parcel.Key);
        var receipt = Text(answer, "receipt");
        if (receipt is null)
        {
            Tell($"The hub answered {status}. {Text(answer, "error")}");
            // Any other failure may be the network's or a setting's, and can pass.
            if (status is not (400 or 413) || Text(answer, "error") is null) return false;
        }
        else if (parcel.Screenshot is { } png)
        {
            (status, _) = await RequestAsync($"/receipts/{receipt}/attachments?name=screenshot.png", png, "image/png");
            if (status != 201) Tell($"The hub answered {status} to the screenshot.");
            if (status is not (201 or 400 or 404 or 409 or 413)) return false;
        }
        JsonObject note = new() { ["title"] = TitleOf(Parse(parcel.Json)), ["receipt"] = receipt };
        Attempt(() => Write(parcel.Key, "note", Encode(note)));
        Remove(parcel.Key, "json", "png");
        foreach (var key in Keys("note").SkipLast(MostKept)) Remove(key, "note");
        return true;
    }

    private async Task<Progress?> AskAsync(string receipt)
    {
        var (_, answer) = await RequestAsync($"/receipts/{Uri.EscapeDataString(receipt)}");
        if (Text(answer, "id") is not { } id || Text(answer, "status") is not { } status) return null;
        var comments = answer?["comments"] as JsonArray ?? [];
        return new(id, status, [.. comments.Select(one => new Comment(Text(one, "author"), Text(one, "body") ?? ""))]);
    }

    /// <summary>Throws if no answer comes.</summary>
    private async Task<(int Status, JsonObject? Answer)> RequestAsync(
        string path, byte[]? body = null, string type = "", string? key = null)
    {
        using HttpRequestMessage request = new(body is null ? HttpMethod.Get : HttpMethod.Post, hub + path);
        if (body is not null) request.Content = new ByteArrayContent(body) { Headers = { ContentType = new(type) } };
        if (key is not null) request.Headers.Add("Idempotency-Key", key);
        using var response = await Http.SendAsync(request);
        return ((int)response.StatusCode, Parse(await response.Content.ReadAsByteArrayAsync()));
    }

    private string PathOf(string key, string kind) => Path.Join(directory, $"{key}.{kind}");

    private string[] Keys(string kind) =>
        [.. (OrNull(() => Directory.GetFiles(directory, $"*.{kind}")) ?? [])
            .Select(path => Path.GetFileNameWithoutExtension(path)).Order(StringComparer.Ordinal)];

    private byte[]? Read(string key, string kind) =>
        File.Exists(PathOf(key, kind)) ? OrNull(() => File.ReadAllBytes(PathOf(key, kind))) : null;

    private void Write(string key, string kind, byte[] bytes)
    {
        try
        {
            File.WriteAllBytes(PathOf(key, $"{kind}.draft"), bytes);
            File.Move(PathOf(key, $"{kind}.draft"), PathOf(key, kind), overwrite: true);
        }
        finally
        {
            Remove(key, $"{kind}.draft");
        }
    }

    private void Remove(string key, params string[] kinds)
    {
        foreach (var kind in kinds) Attempt(() => File.Delete(PathOf(key, kind)));
    }

    private void Tell(string problem) => Attempt(() => onProblem?.Invoke(problem));

    /// <summary>An automatic report has no title of its own, and goes by its error.</summary>
    private static string TitleOf(JsonObject? fields) =>
        Text(fields, "title") ?? OrNull(() => Text(fields?["error"], "message")) ?? "";

    private static string? Text(JsonNode? fields, string name) => OrNull(() => (string?)fields?[name]);

    private static JsonObject? Parse(byte[]? json) =>
        json is null ? null : OrNull(() => JsonNode.Parse(json) as JsonObject);

    private static byte[] Encode(JsonObject fields) => Encoding.UTF8.GetBytes(fields.ToJsonString());

    // The limits keep a report under the hub's 2 MB. They lie above the hub's own, which it applies after redacting.
    private static string? Clip(string? text, int limit) => text?.Length > limit ? text[..limit] : text;

    private static T? OrNull<T>(Func<T?> read) where T : class
    {
        try { return read(); }
        catch (Exception) { return null; }
    }

    private static void Attempt(Action work)
    {
        try { work(); }
        catch (Exception) { /* Reporting must never be what breaks the app. */ }
    }
}
