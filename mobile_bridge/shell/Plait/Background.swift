import Foundation
import JavaScriptCore

/// It keeps no cookies and no cache.
let session = URLSession(configuration: .ephemeral)

/// Runs background.js, since the system suspends a web view that is not on screen. src/host.ts describes its calls.
enum Background {
    private static let queue = DispatchQueue(label: "plait.background")

    /// Whether the server was reached.
    static func sync() async -> Bool {
        // The system allows about 30 s, and ends an app that takes more. Waiting for an earlier run counts too.
        let deadline = DispatchTime.now() + 22
        return await withCheckedContinuation { continuation in
            queue.async { continuation.resume(returning: run(until: deadline)) }
        }
    }

    private static func run(until deadline: DispatchTime) -> Bool {
        guard let context = JSContext(),
            let file = Bundle.main.url(forResource: "background", withExtension: "js", subdirectory: "public"),
            let script = try? String(contentsOf: file, encoding: .utf8)
        else { return false }
        var report = ""
        let host: @convention(block) (String, [String]) -> String = { name, args in
            do {
                switch name {
                case "sql": return try Database.transact(args[0], args[1])
                case "readSecret": return try Keychain.read()
                case "post": return try post(args[0], token: args[1], body: args[2], deadline: deadline)
                case "random": return Data((0..<(Int(args[0]) ?? 0)).map { _ in .random(in: 0...255) }).base64EncodedString()
                case "finish": report = args[0]
                default: throw Failure("No such call")
                }
            } catch {
                JSContext.current().exception = JSValue(newErrorFromMessage: error.localizedDescription, in: .current())
            }
            return ""
        }
        context.setObject(host, forKeyedSubscript: "host" as NSString)
        // The script waits for nothing but its own promises, so it is over when this returns.
        context.evaluateScript(script)
        return report.contains(#""end":"done""#)
    }

    private static func post(_ address: String, token: String, body: String, deadline: DispatchTime) throws -> String {
        guard let url = URL(string: address) else { throw Failure("No address") }
        var request = URLRequest(url: url)
        request.httpMethod = "POST"
        request.httpBody = Data(base64Encoded: body)
        request.setValue("Bearer \(token)", forHTTPHeaderField: "Authorization")
        request.setValue("application/vnd.msgpack", forHTTPHeaderField: "Content-Type")
        let answered = DispatchSemaphore(value: 0)
        var answer = ""
        let task = session.dataTask(with: request) { data, response, error in
            let status = error == nil ? (response as? HTTPURLResponse)?.statusCode ?? 0 : 0
            answer = "\(status) \(data?.base64EncodedString() ?? "")"
            answered.signal()
        }
        task.resume()
        if answered.wait(timeout: deadline) == .timedOut {
            task.cancel()
            throw Failure("Out of time")
        }
        return answer
    }
}
