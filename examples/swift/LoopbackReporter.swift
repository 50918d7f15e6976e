import Foundation

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// Files reports with a Loopback Hub. Make one at launch, and keep it for the life of the app.
///
///     let reporter = LoopbackReporter(hub: "http://127.0.0.1:7077", project: "shop")
///     reporter.report("Pay does nothing", screen: "Checkout")
///
/// No method throws or holds up its caller. A report stays on disk until the hub has it.
public final class LoopbackReporter: Sendable {
    /// An error and the place where it was caught. Swift errors carry no stack, so make this inside `catch`.
    public struct Caught: Sendable {
        fileprivate let fields: [String: String]
        fileprivate let file: String
        fileprivate let line: Int

        @inline(never)
        public init(_ error: any Error, file: String = #fileID, line: Int = #line) {
            self.init(error, stack: Thread.callStackSymbols, file: file, line: line)
        }

        fileprivate init(_ error: any Error, stack: [String], file: String, line: Int) {
            let message = (error as? any LocalizedError)?.errorDescription ?? String(describing: error)
            // The first frame is this file's own. Outside Apple's systems, one of Foundation's comes before it.
            #if canImport(Darwin)
            let callers = stack.dropFirst(1).joined(separator: "\n")
            #else
            let callers = stack.dropFirst(2).joined(separator: "\n")
            #endif
            fields = [
                "type": String(reflecting: type(of: error)),
                "message": message.clipped(to: 10_000),
                "stack": callers.clipped(to: 100_000),
            ]
            self.file = file
            self.line = line
        }
    }

    /// How the work on a report is going.
    public struct Progress: Decodable, Sendable {
        public struct Comment: Decodable, Sendable {
            public let author: String?
            public let body: String
        }

        public let id: String
        /// `open`, `triaged`, `in_progress`, `fixed`, `verified` or `wontfix`.
        public let status: String
        public let comments: [Comment]
    }

    /// A report made on this device.
    public struct Entry: Identifiable, Sendable {
        public let id: String
        public let title: String
        /// The hub's status, or else `waiting` (not sent yet), `refused` or `unknown` (the hub did not say).
        public let status: String
        public let receipt: String?
    }

    private let facts: [String: String]
    private let tail = LogTail()
    private let outbox: Outbox
    private let courier: Courier

    /// - Parameter onProblem: Hears, on any thread, why something was not kept or sent.
    public init(
        hub: String,
        project: String,
        release: String? = nil,
        device: String? = nil,
        directory: URL? = nil,
        onProblem: @escaping @Sendable (String) -> Void = { _ in }
    ) {
        facts = [
            "project": project,
            "source": Self.platform,
            "platform": Self.platform,
            "release": release ?? Self.bundleVersion,
            "device": device ?? Self.thisDevice,
        ]
        let support = FileManager.default.urls(for: .applicationSupportDirectory, in: .userDomainMask).first
        let usual = (support ?? FileManager.default.temporaryDirectory).appendingPathComponent("Loopback/\(project)")
        outbox = Outbox(directory: directory ?? usual)
        courier = Courier(hub: hub, outbox: outbox, onProblem: onProblem)
        Task { [courier] in await courier.sendWaiting() }
    }

    /// Adds a line to the log tail. Each report carries the last 50.
    public func log(_ line: String) {
        tail.append(line.clipped(to: 3000))
    }

    /// Files what a person wrote, as an item of its own. `screenshot` is a PNG of at most 10 MB.
    public func report(
        _ title: String, details: String = "", screen: String? = nil, error: Caught? = nil, screenshot: Data? = nil
    ) {
        let words = ["reporter": "human", "title": title.clipped(to: 1000), "body": details.clipped(to: 20_000)]
        submit(words, screen: screen, error: error, screenshot: screenshot)
    }

    /// Files a caught error. The hub counts repeats of it on one item.
    @inline(never)
    public func capture(_ error: any Error, screen: String? = nil, file: String = #fileID, line: Int = #line) {
        let caught = Caught(error, stack: Thread.callStackSymbols, file: file, line: line)
        submit([:], screen: screen, error: caught, screenshot: nil)
    }

    /// Tries to send now, and tells whether nothing is left waiting.
    @discardableResult
    public func flush() async -> Bool {
        await courier.sendWaiting()
    }

    /// The reports made on this device, newest first.
    public func history() async -> [Entry] {
        var entries: [Entry] = []
        var isReachable = true
        for (key, note, isWaiting) in await outbox.notes() {
            var status = isWaiting ? "waiting" : note.receipt == nil ? "refused" : "unknown"
            if let receipt = note.receipt, isReachable {
                do { status = try await courier.progress(receipt)?.status ?? status } catch { isReachable = false }
            }
            entries.append(Entry(id: key, title: note.title ?? "", status: status, receipt: note.receipt))
        }
        return entries
    }

    /// Nil if the hub cannot be reached or does not know the receipt.
    public func progress(receipt: String) async -> Progress? {
        try? await courier.progress(receipt)
    }

    private func submit(_ words: [String: String], screen: String?, error: Caught?, screenshot: Data?) {
        var fields: [String: Any] = facts.merging(words) { $1 }
        fields["route"] = screen?.clipped(to: 1000)
        fields["console"] = tail.lines
        fields["occurred_at"] = Date().ISO8601Format(.init(includingFractionalSeconds: true))
        if let error {
            fields["error"] = error.fields
            fields["code"] = [["file": error.file, "line": error.line] as [String: Any]]
        }
        guard let json = try? JSONSerialization.data(withJSONObject: fields) else { return }
        // The hub may hang up on a larger upload, which would look like an outage for ever.
        let png = screenshot.flatMap { (1...10 * 1024 * 1024).contains($0.count) ? $0 : nil }
        if png == nil, screenshot != nil {
            courier.onProblem("The screenshot is empty or over 10 MB, and was left out.")
        }

        outbox.add(json: json, screenshot: png) { [courier] parcel, failure in
            Task {
                if let failure {
                    courier.onProblem("The report could not be kept on disk, so it gets one try: \(failure)")
                    _ = try? await courier.send(parcel)
                } else {
                    await courier.sendWaiting()
                }
            }
        }
    }

    private static var platform: String {
        #if os(iOS)
        "ios"
        #elseif os(macOS)
        "macos"
        #else
        "swift"
        #endif
    }

    private static var bundleVersion: String {
        ["CFBundleShortVersionString", "CFBundleVersion"]
            .compactMap { Bundle.main.infoDictionary?[$0] as? String }
            .joined(separator: "+")
    }

    private static var thisDevice: String {
        var system = utsname()
        uname(&system)
        let machine = withUnsafeBytes(of: system.machine) { String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self) }
        let model = ProcessInfo.processInfo.environment["SIMULATOR_MODEL_IDENTIFIER"] ?? machine
        return "\(model), \(ProcessInfo.processInfo.operatingSystemVersionString)"
    }
}

/// A report on its way. The key names its files, and is its idempotency key on every try.
private struct Parcel: Sendable {
    let key: String
    let json: Data
    let screenshot: Data?
}

/// What is remembered of a report once the hub has answered.
private struct Note: Codable, Sendable {
    var title: String?
    var receipt: String?

    /// An automatic report has no title of its own, and goes by its error's message.
    init(report json: Data?) {
        let fields = json.flatMap { try? JSONSerialization.jsonObject(with: $0) } as? [String: Any]
        title = fields?["title"] as? String ?? (fields?["error"] as? [String: Any])?["message"] as? String
    }
}

private final class LogTail: @unchecked Sendable {
    private let lock = NSLock()
    private var kept: [String] = []

    var lines: [String] { lock.withLock { kept } }

    func append(_ line: String) {
        lock.withLock { kept = kept.suffix(49) + [line] }
    }
}

/// `<key>.json` and `<key>.png` wait to be sent, and `<key>.note` replaces them. Only `queue` touches the files.
private final class Outbox: @unchecked Sendable {
    private let directory: URL
    private let queue = DispatchQueue(label: "loopback.outbox", qos: .utility)
    private let mostKept = 100
    private var lastStamp: Int64 = 0

    init(directory: URL) {
        self.directory = directory
    }

    func add(json: Data, screenshot: Data?, then: @escaping @Sendable (Parcel, (any Error)?) -> Void) {
        queue.async { [self] in
            lastStamp = max(lastStamp + 1, Int64(Date().timeIntervalSince1970 * 1000))
            let parcel = Parcel(key: "\(lastStamp)-\(UUID())", json: json, screenshot: screenshot)
            do {
                try FileManager.default.createDirectory(at: directory, withIntermediateDirectories: true)
                try screenshot?.write(to: file(parcel.key, "png"), options: .atomic)
                try json.write(to: file(parcel.key, "json"), options: .atomic)
                for key in keys("json").dropLast(mostKept) { remove(key, "json", "png") }
                then(parcel, nil)
            } catch {
                remove(parcel.key, "png")
                then(parcel, error)
            }
        }
    }

    func waiting() async -> [String] {
        await perform { [self] in keys("json") }
    }

    func parcel(_ key: String) async -> Parcel? {
        await perform { [self] in read(key, "json").map { Parcel(key: key, json: $0, screenshot: read(key, "png")) } }
    }

    func settle(_ parcel: Parcel, receipt: String?) async {
        await perform { [self] in
            var note = Note(report: parcel.json)
            note.receipt = receipt
            try? JSONEncoder().encode(note).write(to: file(parcel.key, "note"), options: .atomic)
            remove(parcel.key, "json", "png")
            for key in keys("note").dropLast(mostKept) { remove(key, "note") }
        }
    }

    func notes() async -> [(key: String, note: Note, isWaiting: Bool)] {
        await perform { [self] in
            Set(keys("json") + keys("note")).sorted(by: >).map { key in
                let note = read(key, "note").flatMap { try? JSONDecoder().decode(Note.self, from: $0) }
                return (key, note ?? Note(report: read(key, "json")), note == nil)
            }
        }
    }

    private func perform<Value: Sendable>(_ work: @escaping @Sendable () -> Value) async -> Value {
        await withCheckedContinuation { done in queue.async { done.resume(returning: work()) } }
    }

    private func keys(_ kind: String) -> [String] {
        let names = (try? FileManager.default.contentsOfDirectory(atPath: directory.path)) ?? []
        return names.filter { $0.hasSuffix(".\(kind)") }.map { String($0.dropLast(kind.count + 1)) }.sorted()
    }

    private func file(_ key: String, _ kind: String) -> URL {
        directory.appendingPathComponent("\(key).\(kind)")
    }

    private func read(_ key: String, _ kind: String) -> Data? {
        try? Data(contentsOf: file(key, kind))
    }

    private func remove(_ key: String, _ kinds: String...) {
        for kind in kinds { try? FileManager.default.removeItem(at: file(key, kind)) }
    }
}

/// Talks to the hub. Its methods throw only when no answer comes.
private actor Courier {
    nonisolated let onProblem: @Sendable (String) -> Void
    private let hub: String
    private let outbox: Outbox
    private let session = URLSession(configuration: .ephemeral)
    private var latestRound: Task<Bool, Never>?
    private var isRoundQueued = false
    private var retry: Task<Void, Never>?
    private var pauseSeconds: UInt64 = 1

    init(hub: String, outbox: Outbox, onProblem: @escaping @Sendable (String) -> Void) {
        self.hub = hub.hasSuffix("/") ? String(hub.dropLast()) : hub
        self.outbox = outbox
        self.onProblem = onProblem
    }

    /// Rounds run one at a time, and callers share a round that has not begun.
    @discardableResult
    func sendWaiting() async -> Bool {
        if isRoundQueued, let latestRound { return await latestRound.value }
        isRoundQueued = true
        let round = Task { [previous = latestRound] in
            _ = await previous?.value
            isRoundQueued = false
            let isEmpty = await sendEach()
            scheduleRetry(unless: isEmpty)
            return isEmpty
        }
        latestRound = round
        return await round.value
    }

    /// Tells whether the report is done with, because the hub has it or will never take it.
    func send(_ parcel: Parcel) async throws -> Bool {
        let headers = ["Content-Type": "application/json", "Idempotency-Key": parcel.key]
        let (status, body) = try await request("/ingest", body: parcel.json, headers: headers)
        let answer = try? JSONDecoder().decode(Answer.self, from: body)
        guard let receipt = answer?.receipt else {
            onProblem("The hub answered \(status). \(answer?.error ?? "")")
            // Any other failure may be the network's or a setting's, and can pass.
            let isRefused = [400, 413].contains(status) && answer?.error != nil
            if isRefused { await outbox.settle(parcel, receipt: nil) }
            return isRefused
        }
        if let png = parcel.screenshot {
            let path = "/receipts/\(receipt)/attachments?name=screenshot.png"
            let (status, _) = try await request(path, body: png, headers: ["Content-Type": "image/png"])
            if status != 201 { onProblem("The hub answered \(status) to the screenshot.") }
            guard [201, 400, 404, 409, 413].contains(status) else { return false }
        }
        await outbox.settle(parcel, receipt: receipt)
        return true
    }

    func progress(_ receipt: String) async throws -> LoopbackReporter.Progress? {
        let escaped = receipt.addingPercentEncoding(withAllowedCharacters: .alphanumerics) ?? ""
        let (_, body) = try await request("/receipts/\(escaped)")
        return try? JSONDecoder().decode(LoopbackReporter.Progress.self, from: body)
    }

    private struct Answer: Decodable {
        let receipt: String?
        let error: String?
    }

    private func sendEach() async -> Bool {
        var isEmpty = true
        do {
            for key in await outbox.waiting() {
                if let parcel = await outbox.parcel(key), try await !send(parcel) { isEmpty = false }
            }
        } catch {
            onProblem("The hub at \(hub) cannot be reached: \(error.localizedDescription)")
            return false
        }
        return isEmpty
    }

    private func scheduleRetry(unless isEmpty: Bool) {
        if isEmpty { pauseSeconds = 1 }
        guard !isEmpty, retry == nil else { return }
        retry = Task { [pauseSeconds] in
            try? await Task.sleep(nanoseconds: pauseSeconds * 1_000_000_000)
            retry = nil
            await sendWaiting()
        }
        pauseSeconds = min(pauseSeconds * 2, 60)
    }

    private func request(
        _ path: String, body: Data? = nil, headers: [String: String] = [:]
    ) async throws -> (status: Int, body: Data) {
        guard let url = URL(string: hub + path), url.host != nil else { throw URLError(.badURL) }
        var request = URLRequest(url: url, cachePolicy: .reloadIgnoringLocalCacheData, timeoutInterval: 30)
        request.httpMethod = body == nil ? "GET" : "POST"
        request.httpBody = body
        request.allHTTPHeaderFields = headers
        let (data, response) = try await session.data(for: request)
        return ((response as? HTTPURLResponse)?.statusCode ?? 0, data)
    }
}

extension String {
    /// The limits keep a report under the hub's 2 MB. They lie above the hub's own, which it applies after redacting.
    fileprivate func clipped(to limit: Int) -> String {
        String(unicodeScalars.prefix(limit))
    }
}
