export { type Bounds, KafkaAdmin, type TopicFacts } from './admin.ts';
export { type KafkaClient, loadKafkaClient } from './client.ts';
export { connectConsumer, connectProducer } from './connect.ts';
export { type Call, closeKafkaConnections, type KafkaConnection, type KafkaContext } from './connection.ts';
export { KafkaError } from './error.ts';
export { logsInToStreamPool } from './login.ts';
export { settlesWithin } from './settles-within.ts';
