/** An error in the content of an imported file. Its message is shown in the import report. */
export class ImportParseError extends Error {}
