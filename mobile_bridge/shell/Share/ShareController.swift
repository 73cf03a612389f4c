import Social
import UIKit

/// Takes a text or a link from the share sheet. An extension may not open its app, so the text waits for that.
@objc(ShareController)
final class ShareController: SLComposeServiceViewController {
    /// The sheet shows a shared text by itself, but not a link.
    override func presentationAnimationDidFinish() {
        let items = extensionContext?.inputItems as? [NSExtensionItem] ?? []
        let providers = items.flatMap { $0.attachments ?? [] }
        _ = providers.first { $0.canLoadObject(ofClass: URL.self) }?.loadObject(ofClass: URL.self) { url, _ in
            guard let url, !url.isFileURL else { return }
            DispatchQueue.main.async { self.add(link: url.absoluteString) }
        }
    }

    private func add(link: String) {
        let text: String = contentText ?? ""
        if !text.contains(link) { textView.text = text.isEmpty ? link : "\(text)\n\(link)" }
        validateContent()
    }

    override func isContentValid() -> Bool {
        !(contentText ?? "").isEmpty
    }

    override func didSelectPost() {
        do {
            try Handover.leave(contentText ?? "")
            extensionContext?.completeRequest(returningItems: nil)
        } catch {
            extensionContext?.cancelRequest(withError: error)
        }
    }
}
