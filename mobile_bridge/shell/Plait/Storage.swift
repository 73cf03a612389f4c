import Foundation
import SQLite3
import Security

struct Failure: LocalizedError {
    let errorDescription: String?
    init(_ message: String) { errorDescription = message }
}

/// One SQLite file for each account, in Application Support, which the system never clears.
enum Database {
    /// `statements` is a JSON list of `[sql, ...parameters]`. The result has the rows of each, all as text.
    static func transact(_ name: String, _ statements: String) throws -> String {
        guard let account = UUID(uuidString: name) else { throw Failure("Not an account") }
        let folder = URL.applicationSupportDirectory
        try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        var db: OpaquePointer?
        // Closing rolls back a transaction that did not reach its end.
        defer { sqlite3_close(db) }
        sqlite3_open(folder.appending(component: "\(account).sqlite").path, &db)
        sqlite3_busy_timeout(db, 5000)
        _ = try run(db, ["BEGIN IMMEDIATE"])
        let rows = try JSONDecoder().decode([[String]].self, from: Data(statements.utf8)).map { try run(db, $0) }
        _ = try run(db, ["COMMIT"])
        return String(decoding: try JSONEncoder().encode(rows), as: UTF8.self)
    }

    private static func run(_ db: OpaquePointer?, _ statement: [String]) throws -> [[String]] {
        var prepared: OpaquePointer?
        defer { sqlite3_finalize(prepared) }
        var status = sqlite3_prepare_v2(db, statement.first, -1, &prepared, nil)
        let copied = unsafeBitCast(-1, to: sqlite3_destructor_type.self)
        for (index, value) in statement.enumerated().dropFirst() where status == SQLITE_OK {
            status = sqlite3_bind_text(prepared, Int32(index), value, -1, copied)
        }
        var rows: [[String]] = []
        while status == SQLITE_OK || status == SQLITE_ROW {
            status = sqlite3_step(prepared)
            if status == SQLITE_ROW {
                rows.append(
                    (0..<sqlite3_column_count(prepared)).map { column in
                        sqlite3_column_text(prepared, column).map { String(cString: $0) } ?? ""
                    })
            }
        }
        guard status == SQLITE_DONE else { throw Failure(String(cString: sqlite3_errmsg(db))) }
        return rows
    }
}

/// One item, which a locked phone can read for background sync, and which no backup moves to another device.
enum Keychain {
    private static let item: [CFString: Any] = [kSecClass: kSecClassGenericPassword, kSecAttrService: "plait"]

    static func read() throws -> String {
        var found: CFTypeRef?
        let status = SecItemCopyMatching(item.merging([kSecReturnData: true]) { $1 } as CFDictionary, &found)
        guard status == errSecSuccess || status == errSecItemNotFound else { throw Failure("Keychain error \(status)") }
        return String(decoding: found as? Data ?? Data(), as: UTF8.self)
    }

    static func write(_ value: String) throws {
        let fields: [CFString: Any] = [
            kSecValueData: Data(value.utf8), kSecAttrAccessible: kSecAttrAccessibleAfterFirstUnlockThisDeviceOnly,
        ]
        var status = SecItemUpdate(item as CFDictionary, fields as CFDictionary)
        if status == errSecItemNotFound { status = SecItemAdd(item.merging(fields) { $1 } as CFDictionary, nil) }
        guard status == errSecSuccess else { throw Failure("Keychain error \(status)") }
    }
}
