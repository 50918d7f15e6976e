#if DEBUG && os(iOS)
import SwiftUI
import UIKit

extension View {
    /// Adds a button that opens the report form, with a picture of the screen as it was.
    ///
    ///     CheckoutView().loopbackDebugMenu(reporter, screen: "Checkout", error: model.lastError)
    func loopbackDebugMenu(
        _ reporter: LoopbackReporter, screen: String, error: LoopbackReporter.Caught? = nil
    ) -> some View {
        modifier(DebugMenuButton(reporter: reporter, screen: screen, error: error))
    }
}

private struct Snapshot: Identifiable {
    let id = UUID()
    let image: UIImage?

    @MainActor
    static func ofKeyWindow() -> Snapshot {
        let windows = UIApplication.shared.connectedScenes.compactMap { ($0 as? UIWindowScene)?.keyWindow }
        let image = windows.first.map { window in
            UIGraphicsImageRenderer(bounds: window.bounds).image { _ in
                _ = window.drawHierarchy(in: window.bounds, afterScreenUpdates: false)
            }
        }
        return Snapshot(image: image)
    }
}

@MainActor
private struct DebugMenuButton: ViewModifier {
    let reporter: LoopbackReporter
    let screen: String
    let error: LoopbackReporter.Caught?
    @State private var snapshot: Snapshot?

    func body(content: Content) -> some View {
        content
            .overlay(alignment: .bottomTrailing) {
                Button {
                    snapshot = .ofKeyWindow()
                } label: {
                    Image(systemName: "ladybug.fill").padding()
                }
                .accessibilityLabel("Report a problem")
            }
            .sheet(item: $snapshot) { ReportForm(reporter: reporter, screen: screen, error: error, image: $0.image) }
    }
}

@MainActor
private struct ReportForm: View {
    let reporter: LoopbackReporter
    let screen: String
    let error: LoopbackReporter.Caught?
    let image: UIImage?
    @Environment(\.dismiss) private var dismiss
    @State private var title = ""
    @State private var details = ""
    @State private var includesScreenshot = true
    @State private var history: [LoopbackReporter.Entry] = []

    var body: some View {
        NavigationStack {
            Form {
                Section {
                    TextField("What went wrong?", text: $title)
                    TextField("Details", text: $details, axis: .vertical)
                    Toggle("Include a screenshot", isOn: $includesScreenshot)
                }
                Section("Your reports") {
                    ForEach(history) { LabeledContent($0.title, value: $0.status) }
                }
            }
            .navigationTitle("Report a problem")
            .toolbar {
                ToolbarItem(placement: .cancellationAction) { Button("Cancel") { dismiss() } }
                ToolbarItem(placement: .confirmationAction) {
                    Button("Send") { send() }.disabled(title.allSatisfy(\.isWhitespace))
                }
            }
            .task { history = await reporter.history() }
        }
    }

    private func send() {
        let picture = includesScreenshot ? image : nil
        // Encoding a PNG is too slow for the main thread.
        Task.detached { [reporter, title, details, screen, error] in
            reporter.report(title, details: details, screen: screen, error: error, screenshot: picture?.pngData())
        }
        dismiss()
    }
}
#endif
