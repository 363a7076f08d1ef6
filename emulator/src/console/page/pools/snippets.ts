type Variables = Partial<Record<string, string>>;

/** For `kcat -F`, which keeps the password out of the process list. */
export function kcatCommands(variables: Variables): string {
  const properties = {
    'bootstrap.servers': variables.KAFKA_BOOTSTRAP_SERVERS,
    'security.protocol': variables.KAFKA_SECURITY_PROTOCOL,
    'ssl.ca.location': variables.KAFKA_SSL_CA_LOCATION,
    'sasl.mechanism': 'PLAIN',
    'sasl.username': variables.KAFKA_USERNAME,
    'sasl.password': variables.KAFKA_PASSWORD ?? 'YOUR_AUTH_TOKEN',
  };
  const lines = Object.entries(properties).map(([name, value]) => `${name}=${value}`);
  const action = variables.KAFKA_TOPIC ? `-C -e -t ${variables.KAFKA_TOPIC}` : '-L';
  return ["cat > kcat.conf <<'END'", ...lines, 'END', `kcat -F kcat.conf ${action}`].join('\n');
}
