# pip install confluent-kafka
import os
import sys

from confluent_kafka import Consumer, KafkaException, Producer

topic, text = os.environ["KAFKA_TOPIC"], sys.argv[1]
connection = {
    "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
    "security.protocol": "SASL_SSL",
    "sasl.mechanism": "PLAIN",
    "sasl.username": os.environ["KAFKA_USERNAME"],
    "sasl.password": os.environ["KAFKA_PASSWORD"],
    "ssl.ca.location": os.environ.get("KAFKA_SSL_CA_LOCATION", "probe"),
}


def check_delivery(error, _message):
    if error:
        raise KafkaException(error)


producer = Producer(connection)
producer.produce(topic, text, on_delivery=check_delivery)
producer.flush()

consumer = Consumer({**connection, "group.id": "example", "auto.offset.reset": "earliest", "enable.auto.commit": False})
consumer.subscribe([topic])
while True:
    message = consumer.poll()
    if message.error():
        raise KafkaException(message.error())
    print(message.value().decode())
    consumer.commit(message, asynchronous=False)
    if message.value().decode() == text:
        break
consumer.close()
