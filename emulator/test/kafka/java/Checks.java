import com.google.gson.Gson;
import java.util.*;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;

/** Makes the calls of one check, and prints what they gave as JSON for java.peer.ts to judge. */
public class Checks {
  static final Map<String, Object> seen = new TreeMap<>();

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "admin" -> administer();
      case "connect" -> prepareConnectTopics(args[1]);
      case "idempotent" -> produceWithDefaults();
      case "sign" -> logInWithEach(List.of(args).subList(1, args.length));
      default -> throw new IllegalArgumentException(args[0]);
    }
    System.out.println(new Gson().toJson(seen));
  }

  static void administer() throws Exception {
    try (var admin = Admin.create(Example.connection())) {
      var cluster = admin.describeCluster(new DescribeClusterOptions().includeAuthorizedOperations(true));
      seen.put("clusterId", cluster.clusterId().get());
      seen.put("controller", cluster.controller().get().host() + ":" + cluster.controller().get().port());
      seen.put("clusterOperations", new TreeSet<>(cluster.authorizedOperations().get()));
      seen.put("operationsUnasked", admin.describeCluster().authorizedOperations().get() != null);

      admin.createTopics(List.of(new NewTopic("made", 2, (short) 3).configs(Map.of("retention.ms", "172800000")))).all().get();
      var asking = new DescribeTopicsOptions().includeAuthorizedOperations(true);
      var made = admin.describeTopics(List.of("made"), asking).allTopicNames().get().get("made");
      seen.put("partitions", made.partitions().size());
      seen.put("topicOperations", new TreeSet<>(made.authorizedOperations()));
      var retention = configsOf(admin, "made").get("retention.ms");
      seen.put("retention", List.of(retention.value(), retention.type(), retention.synonyms().size(), retention.documentation() != null));

      var partition = new TopicPartition(System.getenv("KAFKA_TOPIC"), 0);
      seen.put("endOffset", admin.listOffsets(Map.of(partition, OffsetSpec.latest())).all().get().get(partition).offset());
      seen.put("groups", admin.listConsumerGroups().all().get().stream().map(ConsumerGroupListing::groupId).toList());
      var askingOfGroups = new DescribeConsumerGroupsOptions().includeAuthorizedOperations(true);
      var group = admin.describeConsumerGroups(List.of("example"), askingOfGroups).all().get().get("example");
      seen.put("groupState", group.state());
      seen.put("groupOperations", new TreeSet<>(group.authorizedOperations()));
      seen.put("committed", committed(admin, partition));
      admin.alterConsumerGroupOffsets("example", Map.of(partition, new OffsetAndMetadata(1))).all().get();
      seen.put("committedAfterReset", committed(admin, partition));

      admin.deleteConsumerGroups(List.of("example")).all().get();
      seen.put("groupsLeft", admin.listConsumerGroups().all().get().size());
      admin.deleteTopics(org.apache.kafka.common.TopicCollection.ofTopicIds(List.of(made.topicId()))).all().get();
      seen.put("topicsLeft", admin.listTopics().names().get());
    }
  }

  /** What Kafka Connect asks before it starts: to create each topic as compacted, then its policy. */
  static void prepareConnectTopics(String harnessId) throws Exception {
    try (var admin = Admin.create(Example.connection())) {
      for (var topic : Map.of("config", 1, "offset", 25, "status", 5).entrySet()) {
        String name = harnessId + "-" + topic.getKey();
        var wanted = new NewTopic(name, topic.getValue(), (short) 3).configs(Map.of("cleanup.policy", "compact"));
        String outcome = outcomeOf(admin.createTopics(List.of(wanted)).all());
        seen.put(topic.getKey(), List.of(outcome, configsOf(admin, name).get("cleanup.policy").value()));
      }
    }
  }

  static void produceWithDefaults() {
    try (var producer = new KafkaProducer<>(Example.connection(), new StringSerializer(), new StringSerializer())) {
      seen.put("offset", producer.send(new ProducerRecord<>(System.getenv("KAFKA_TOPIC"), "once")).get().offset());
    } catch (Exception error) {
      Throwable cause = error;
      while (cause.getCause() != null) cause = cause.getCause();
      seen.put("error", cause.toString());
    }
  }

  static void logInWithEach(List<String> moduleOptions) throws Exception {
    var outcomes = new ArrayList<Object>();
    for (String options : moduleOptions) {
      var settings = Example.connection();
      settings.put("sasl.mechanism", SigningLoginModule.MECHANISM);
      settings.put("sasl.jaas.config", "SigningLoginModule required " + options + ";");
      try (var admin = Admin.create(settings)) {
        outcomes.add(outcomeOf(admin.listTopics().names()));
      }
    }
    seen.put("outcomes", outcomes);
  }

  static Config configsOf(Admin admin, String topic) throws Exception {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    var options = new DescribeConfigsOptions().includeSynonyms(true).includeDocumentation(true);
    return admin.describeConfigs(List.of(resource), options).all().get().get(resource);
  }

  static long committed(Admin admin, TopicPartition partition) throws Exception {
    return admin.listConsumerGroupOffsets("example").partitionsToOffsetAndMetadata().get().get(partition).offset();
  }

  static String outcomeOf(KafkaFuture<?> call) throws InterruptedException {
    try {
      return String.valueOf(call.get());
    } catch (ExecutionException error) {
      return error.getCause().getClass().getSimpleName();
    }
  }
}
