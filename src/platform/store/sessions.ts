import type { ConversationRecord } from "../../model/caller.ts";
import type { Session } from "../../model/session.ts";
import type { Patch } from "./attempts.ts";
import type { Database, SqlValue } from "./database.ts";

const CONVERSATION_MS = 30 * 24 * 60 * 60 * 1000;

export function writeSession(db: Database, session: Session): void {
  const sql = "INSERT INTO sessions (id, record) VALUES (?, ?) ON CONFLICT DO UPDATE SET record = excluded.record";
  db.run(sql, session.id, JSON.stringify(session));
}

export function updateSession(db: Database, id: string, patch: Patch<Session>): Session {
  const sql = "UPDATE sessions SET record = json_patch(record, ?) WHERE id = ? RETURNING record";
  return db.json(sql, JSON.stringify(patch), id);
}

export function readSession(db: Database, id: string): Session | undefined {
  return select(db, "id = ?", id)[0];
}

/** The one that an agent knows by this id of its own. */
export function sessionKnownAs(db: Database, agentSession: string): Session | undefined {
  return select(db, "record ->> 'agentSession' = ?", agentSession)[0];
}

/** Oldest first, as are the lists below. */
export function allSessions(db: Database): Session[] {
  return select(db, "TRUE");
}

/** Those that are running, and those that died and have not been cleared up after. */
export function openSessions(db: Database): Session[] {
  return select(db, "status = 'running'");
}

/** Those of whose end this conversation has yet to be told, ended or not. */
export function sessionsAwaitedBy(db: Database, conversation: string): Session[] {
  return select(db, "notify = ?", conversation);
}

export function readConversation(db: Database, id: string): ConversationRecord | null {
  return db.json("SELECT record FROM conversations WHERE id = ?", id);
}

/** The latest that hooks have reported from within this process. */
export function conversationIn(db: Database, processMark: string): ConversationRecord | null {
  return db.json("SELECT record FROM conversations WHERE process = ? ORDER BY seen_at DESC LIMIT 1", processMark);
}

export function noteConversation(db: Database, id: string, patch: Patch<ConversationRecord>): void {
  const seenAt = Date.now();
  db.transaction(() => {
    db.run("DELETE FROM conversations WHERE seen_at < ?", seenAt - CONVERSATION_MS);
    db.run("INSERT OR IGNORE INTO conversations (id, record) VALUES (?, '{}')", id);
    const change = JSON.stringify({ ...patch, id, seenAt });
    db.run("UPDATE conversations SET record = json_patch(record, ?) WHERE id = ?", change, id);
  });
}

function select(db: Database, where: string, ...values: SqlValue[]): Session[] {
  return db
    .column<string>(`SELECT record FROM sessions WHERE ${where} ORDER BY rowid`, ...values)
    .map((record) => JSON.parse(record));
}
