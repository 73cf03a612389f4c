import BackgroundTasks
import Capacitor
import SwiftUI
import UserNotifications
import WebKit

private let refresh = "plait.refresh"

@main
struct PlaitApp: App {
    @UIApplicationDelegateAdaptor(AppDelegate.self) private var delegate
    @Environment(\.scenePhase) private var phase

    var body: some Scene {
        WindowGroup {
            Page().ignoresSafeArea().onOpenURL { Shell.shared.open($0) }
        }
        .onChange(of: phase, initial: true) {
            if phase == .active { Handover.waiting().forEach(Shell.shared.open) }
            guard phase == .background else { return }
            let task = UIApplication.shared.beginBackgroundTask()
            Task {
                await syncAndSchedule()
                UIApplication.shared.endBackgroundTask(task)
            }
        }
        .backgroundTask(.appRefresh(refresh)) { await syncAndSchedule() }
    }
}

private func syncAndSchedule() async {
    let request = BGAppRefreshTaskRequest(identifier: refresh)
    request.earliestBeginDate = Date(timeIntervalSinceNow: 15 * 60)
    try? BGTaskScheduler.shared.submit(request)
    _ = await Background.sync()
}

final class AppDelegate: NSObject, UIApplicationDelegate, UNUserNotificationCenterDelegate {
    func application(
        _: UIApplication, didFinishLaunchingWithOptions _: [UIApplication.LaunchOptionsKey: Any]?
    ) -> Bool {
        UNUserNotificationCenter.current().delegate = self
        return true
    }

    func application(_: UIApplication, didRegisterForRemoteNotificationsWithDeviceToken token: Data) {
        Shell.shared.registered(token.map { String(format: "%02x", $0) }.joined())
    }

    func application(_: UIApplication, didFailToRegisterForRemoteNotificationsWithError _: Error) {
        Shell.shared.registered(nil)
    }

    func application(
        _ application: UIApplication, didReceiveRemoteNotification _: [AnyHashable: Any]
    ) async -> UIBackgroundFetchResult {
        if application.applicationState == .active { return .noData }
        return await Background.sync() ? .newData : .failed
    }

    func userNotificationCenter(
        _: UNUserNotificationCenter, willPresent _: UNNotification,
        withCompletionHandler show: @escaping (UNNotificationPresentationOptions) -> Void
    ) {
        show([.banner, .list, .sound])
    }

    func userNotificationCenter(
        _: UNUserNotificationCenter, didReceive response: UNNotificationResponse,
        withCompletionHandler done: @escaping () -> Void
    ) {
        if let path = response.notification.request.content.userInfo["path"] as? String {
            Shell.shared.tell(path)
        }
        done()
    }
}

struct Page: UIViewControllerRepresentable {
    func makeUIViewController(context _: Context) -> PageController { PageController() }
    func updateUIViewController(_: PageController, context _: Context) {}
}

final class PageController: CAPBridgeViewController, WKScriptMessageHandler {
    override func capacitorDidLoad() {
        bridge?.registerPluginInstance(Shell.shared)
        Shell.shared.attached()
        // Capacitor takes calls from any frame, and HTML previews run other people's scripts in one.
        let messages = webView?.configuration.userContentController
        messages?.removeScriptMessageHandler(forName: "bridge")
        messages?.add(self, name: "bridge")
    }

    func userContentController(_ controller: WKUserContentController, didReceive message: WKScriptMessage) {
        guard message.frameInfo.isMainFrame else { return }
        (webView?.navigationDelegate as? WKScriptMessageHandler)?.userContentController(controller, didReceive: message)
    }
}
