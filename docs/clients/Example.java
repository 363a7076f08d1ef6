// java -cp 'kafka-clients.jar:slf4j-api.jar' Example.java TEXT
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

public class Example {
  public static void main(String[] args) throws Exception {
    String topic = System.getenv("KAFKA_TOPIC");
    String text = args[0];

    Properties producing = connection();
    // It is on by default since Kafka 3.0, and OCI has no idempotent producers.
    producing.put("enable.idempotence", "false");
    try (var producer = new KafkaProducer<>(producing, new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>(topic, text)).get();
    }

    Properties consuming = connection();
    consuming.put("group.id", "example");
    consuming.put("auto.offset.reset", "earliest");
    consuming.put("enable.auto.commit", "false");
    try (var consumer = new KafkaConsumer<>(consuming, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(topic));
      boolean isCaughtUp = false;
      while (!isCaughtUp) {
        for (var message : consumer.poll(Duration.ofSeconds(1))) {
          System.out.println(message.value());
          isCaughtUp |= text.equals(message.value());
        }
        consumer.commitSync();
      }
    }
  }

  static Properties connection() {
    var settings = new Properties();
    settings.put("bootstrap.servers", System.getenv("KAFKA_BOOTSTRAP_SERVERS"));
    settings.put("security.protocol", "SASL_SSL");
    settings.put("sasl.mechanism", "PLAIN");
    settings.put(
        "sasl.jaas.config",
        "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\";"
            .formatted(System.getenv("KAFKA_USERNAME"), System.getenv("KAFKA_PASSWORD")));
    String caPath = System.getenv("KAFKA_SSL_CA_LOCATION");
    if (caPath != null) {
      settings.put("ssl.truststore.type", "PEM");
      settings.put("ssl.truststore.location", caPath);
    }
    return settings;
  }
}
