import { test } from 'vitest';
import { example, expectToResume } from './support/examples.ts';

test.for(['confluent.mjs', 'kafkajs.mjs', 'platformatic.mjs'])(
  'docs/clients/%s produces, consumes in a group, commits and resumes over SASL_SSL',
  (name) => expectToResume([process.execPath, example(name)]),
);
