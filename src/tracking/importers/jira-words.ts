import type { Status } from "../../model/task.ts";

/** Jira exports in its user's language. These are its Spanish, Portuguese, French and German names for each column. */
const COLUMNS: Record<string, RegExp> = {
  Summary: /^(resumen|resumo|résumé|zusammenfassung)$/i,
  "Issue key":
    /^((clave|chave|clé) d\S+ (la )?(incidencia|item|ticket|actividad)|vorgangsschlüssel|work item key|key)$/i,
  "Issue id": /^(id d\S+ (la )?(incidencia|item|ticket|actividad)|vorgangs-id|work item id)$/i,
  "Issue Type": /^((tipo|type) de (incidencia|item|ticket|actividad)|vorgangstyp|work (item )?type)$/i,
  Status: /^(estado|état)$/i,
  "Status Category": /^(categoría de estado|categoria do status|catégorie d'état|statuskategorie)$/i,
  Priority: /^(prioridad|prioridade|priorité|priorität)$/i,
  Resolution: /^(resolución|resolução|résolution|lösung)$/i,
  Assignee: /^(persona asignada|responsável|personne assignée|zugewiesene person|bearbeiter)$/i,
  Description: /^(descripción|descrição|beschreibung)$/i,
  Labels: /^(etiquetas|categorias|étiquettes|stichwörter)$/i,
  Comment: /^(comentario|comentário|comentar|commentaire|kommentar)$/i,
  Created: /^(creada|criado|création|erstellt)$/i,
  Updated: /^(actualizada|atualizado(\(a\))?|mise à jour|aktualisiert)$/i,
  Parent: /^(principal|pai|übergeordnet)$/i,
  "Parent key": /^(clave principal|chave pai|clé parent)$/i,
  "Inward issue link (Blocks)": /\b(inward|intern[ao]|entrant|entrada|eingehend)[^(]*\(blocks\)$/i,
  "Outward issue link (Blocks)": /\b(outward|extern[ao]|saliente|sortant|saída|ausgehend)[^(]*\(blocks\)$/i,
};

const CATEGORIES: [RegExp, Status][] = [
  [/^(to do|new|(tareas )?por hacer|(itens )?pendentes?|[aà] faire|zu erledigen)$/i, "open"],
  [/^(in progress|en curso|em andamento|en cours|in arbeit)$/i, "in_progress"],
  [/^(done|complete|listo|finalizada|(itens )?concluídos?|terminé(\(e\))?|fertig|erledigt)$/i, "done"],
];

/** As a pattern. */
export const SUMMARY = "(?:Summary|Resumen|Resumo|Résumé|Zusammenfassung)";
export const EPIC = /^(epic|[eé]pic[ao]|épopée)$/i;
export const PLAIN_TASK = /^(sub-?task|subtare[af]a?|sous-tâche|unteraufgabe|tare[af]a?|tâche|aufgabe)$/i;
/** Resolutions of work that was closed without being done. */
export const NOT_DONE =
  /won.?t|duplica|duplikat|doublon|cannot|declined|rejected|invalid|incomplete|withdrawn|cancel|obsolete|abandon|not a bug|as designed|^(no|não|ne|wird nicht) /i;

export function englishColumn(name: string): string {
  return Object.entries(COLUMNS).find(([, pattern]) => pattern.test(name))?.[0] ?? name;
}

/** What a status category, or a status that is named after one, means. */
export function categoryOf(name = ""): Status | undefined {
  return CATEGORIES.find(([pattern]) => pattern.test(name))?.[1];
}
