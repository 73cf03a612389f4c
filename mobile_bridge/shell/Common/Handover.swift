import Foundation

/// Where the share extension leaves texts for the app, one file each. Both belong to one app group.
enum Handover {
    /// web/src/shell/sharing.ts knows a text by this ending.
    private static let ending = "plait-text"

    private static func folder() throws -> URL {
        guard let group = Bundle.main.object(forInfoDictionaryKey: "PlaitGroup") as? String,
            let container = FileManager.default.containerURL(forSecurityApplicationGroupIdentifier: group)
        else { throw CocoaError(.fileNoSuchFile) }
        return container
    }

    static func leave(_ text: String) throws {
        let name = "\(Int(Date().timeIntervalSince1970 * 1000)).\(ending)"
        try Data(text.utf8).write(to: folder().appending(component: name), options: .atomic)
    }

    /// Oldest first.
    static func waiting() -> [URL] {
        let files = try? FileManager.default.contentsOfDirectory(at: folder(), includingPropertiesForKeys: nil)
        return (files ?? []).filter { $0.pathExtension == ending }.sorted { $0.path < $1.path }
    }
}
