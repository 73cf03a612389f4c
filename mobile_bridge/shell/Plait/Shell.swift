import Capacitor
import UIKit
import UserNotifications

/// The plugin that web/src/shell/native.ts describes.
@objc(Shell)
final class Shell: CAPPlugin, CAPBridgedPlugin {
    static let shared = Shell()

    let identifier = "Shell"
    let jsName = "Shell"
    let pluginMethods: [CAPPluginMethod] = ["sql", "readSecret", "writeSecret", "pushToken", "share"].map {
        CAPPluginMethod(name: $0, returnType: CAPPluginReturnPromise)
    }

    private var registering: [CAPPluginCall] = []
    /// What was opened before the page existed, as when a notification starts the app.
    private var early: [String] = []

    @objc func sql(_ call: CAPPluginCall) {
        answer(call) { ["rows": try Database.transact(call.getString("database", ""), call.getString("statements", ""))] }
    }

    @objc func readSecret(_ call: CAPPluginCall) {
        answer(call) { ["value": try Keychain.read()] }
    }

    @objc func writeSecret(_ call: CAPPluginCall) {
        answer(call) {
            try Keychain.write(call.getString("value", ""))
            return [:]
        }
    }

    @objc func pushToken(_ call: CAPPluginCall) {
        Task { @MainActor in
            let center = UNUserNotificationCenter.current()
            if call.getBool("ask", false) { _ = try? await center.requestAuthorization(options: [.alert, .sound]) }
            guard await center.notificationSettings().authorizationStatus == .authorized else {
                return call.resolve(["token": ""])
            }
            registering.append(call)
            UIApplication.shared.registerForRemoteNotifications()
        }
    }

    @objc func share(_ call: CAPPluginCall) {
        Task { @MainActor in
            do {
                guard let url = URL(string: call.getString("url", "")) else { throw Failure("No address") }
                let (data, response) = try await session.data(from: url)
                guard (response as? HTTPURLResponse)?.statusCode ?? 200 == 200 else { throw Failure("Refused") }
                let name = call.getString("name", "")
                let file = try temporaryFile(named: name.isEmpty ? response.suggestedFilename ?? "file" : name)
                try data.write(to: file)
                let sheet = UIActivityViewController(activityItems: [file], applicationActivities: nil)
                setCenteredPopover(sheet)
                bridge?.viewController?.present(sheet, animated: true)
                call.resolve()
            } catch {
                call.reject(error.localizedDescription)
            }
        }
    }

    func registered(_ token: String?) {
        for call in registering {
            if let token { call.resolve(["token": token]) } else { call.reject("Not registered") }
        }
        registering = []
    }

    /// A shared file arrives as a copy in Documents or in the app group, where it would stay for ever.
    func open(_ url: URL) {
        guard url.isFileURL else { return tell(url.absoluteString) }
        if let file = try? temporaryFile(named: url.lastPathComponent),
            (try? FileManager.default.moveItem(at: url, to: file)) != nil
        {
            tell(file.absoluteString)
        }
    }

    func tell(_ url: String) {
        if bridge == nil { return early.append(url) }
        notifyListeners("open", data: ["url": url], retainUntilConsumed: true)
    }

    func attached() {
        early.forEach(tell)
        early = []
    }

    private func temporaryFile(named name: String) throws -> URL {
        let folder = URL.temporaryDirectory.appending(component: UUID().uuidString)
        try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        return folder.appending(component: (name as NSString).lastPathComponent)
    }

    private func answer(_ call: CAPPluginCall, _ work: () throws -> [String: Any]) {
        do { call.resolve(try work()) } catch { call.reject(error.localizedDescription) }
    }
}
