// An app that does as it is told on stdin. test/native/app.ts describes the lines.
import Foundation

public struct Declined: LocalizedError {
    public let errorDescription: String?
}

// Public, because Linux names only exported symbols in a stack.
public struct Cart {
    public func charge(_ reason: String) -> LoopbackReporter.Caught {
        do { throw Declined(errorDescription: reason) } catch { return LoopbackReporter.Caught(error) }
    }

    public func charge(_ reason: String, reportingTo reporter: LoopbackReporter) {
        do { throw Declined(errorDescription: reason) } catch { reporter.capture(error, screen: "Cart") }
    }
}

@main
struct App {
    static func main() async {
        let arguments = CommandLine.arguments
        let reporter = LoopbackReporter(
            hub: arguments[1], project: "shop", release: "2.4.1+77", directory: URL(fileURLWithPath: arguments[2])
        ) { FileHandle.standardError.write(Data("\($0)\n".utf8)) }

        while let line = readLine() {
            let bytes = line.utf8.split(separator: 32, omittingEmptySubsequences: false).map {
                Data(base64Encoded: Data($0)) ?? Data()
            }
            let words = bytes.map { String(decoding: $0, as: UTF8.self) }
            var answer: [String] = []
            switch words[0] {
            case "log":
                reporter.log(words[1])
            case "report":
                reporter.report(
                    words[1], details: words[2], screen: words[3].isEmpty ? nil : words[3],
                    error: words[4].isEmpty ? nil : Cart().charge(words[4]),
                    screenshot: bytes[5].isEmpty ? nil : bytes[5])
            case "capture":
                Cart().charge(words[1], reportingTo: reporter)
            case "flush":
                answer = [String(await reporter.flush())]
            case "history":
                answer = await reporter.history().flatMap { [$0.title, $0.status, $0.receipt ?? ""] }
            default:
                if let progress = await reporter.progress(receipt: words[1]) {
                    answer = [progress.id, progress.status] + progress.comments.map { "\($0.author ?? ""): \($0.body)" }
                }
            }
            let encoded = (["ok"] + answer).map { Data($0.utf8).base64EncodedString() }
            FileHandle.standardOutput.write(Data((encoded.joined(separator: " ") + "\n").utf8))
        }
    }
}
