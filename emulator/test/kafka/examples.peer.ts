import { test } from 'vitest';
import { example, expectToResume } from './support/examples.ts';

test.for([
  ['kcat', ['bash', example('kcat.sh')]],
  ['confluent-kafka for Python', ['python', example('with_confluent_kafka.py')]],
  ['kafka-python', ['python', example('with_kafka_python.py')]],
  ['aiokafka', ['python', example('with_aiokafka.py')]],
  ['sarama', [`${process.env.PEERS_DIR}/sarama-example`]],
])('%s produces, consumes in a group, commits and resumes over SASL_SSL', ([, command]) => expectToResume(command));
