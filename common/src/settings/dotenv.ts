import { readFileSync } from 'node:fs';
import { parse } from 'dotenv';
import { SettingsError } from './error.ts';

export type Variables = Record<string, string | undefined>;

const UNQUOTED_VALUE = /^([^#=\r\n]+=)(?![ \t]*["'].*["'][ \t]*(?:#|$))(.*)$/gm;
/** A noncharacter, which no text holds, stands in for `#` while dotenv parses. */
const HASH = '\uffff';

/** Reads the text of a `.env` as python-dotenv does where dotenv differs, so one file serves both. */
export function parseDotenv(text: string, environment: Variables = {}): Record<string, string> {
  // `#` starts a comment only after whitespace: dotenv alone would cut the auth token `ab#cd` to `ab`.
  const masked = text.replace(UNQUOTED_VALUE, (_, name, value) => name + value.replace(/(?<!\s)#/g, HASH));
  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries(parse(masked))) {
    variables[name] = value
      .replaceAll(HASH, '#')
      .replace(/\$\{(\w+)\}/g, (reference, other) => environment[other] || (variables[other] ?? reference));
  }
  return variables;
}

export function readDotenv(path: string): Record<string, string> {
  try {
    return parseDotenv(readText(path), process.env);
  } catch (error) {
    throw new SettingsError([`${path} cannot be read as UTF-8 text: ${(error as Error).message}`]);
  }
}

export function readText(path: string): string {
  return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
}
