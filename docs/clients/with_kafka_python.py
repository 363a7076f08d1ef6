# pip install kafka-python
import os
import sys

from kafka import KafkaConsumer, KafkaProducer

topic, text = os.environ["KAFKA_TOPIC"], sys.argv[1]
connection = {
    "bootstrap_servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
    "security_protocol": "SASL_SSL",
    "sasl_mechanism": "PLAIN",
    "sasl_plain_username": os.environ["KAFKA_USERNAME"],
    "sasl_plain_password": os.environ["KAFKA_PASSWORD"],
    "ssl_cafile": os.environ.get("KAFKA_SSL_CA_LOCATION"),
}

producer = KafkaProducer(**connection)
producer.send(topic, text.encode()).get()
producer.close()

consumer = KafkaConsumer(topic, **connection, group_id="example", auto_offset_reset="earliest", enable_auto_commit=False)
for message in consumer:
    print(message.value.decode())
    consumer.commit()
    if message.value.decode() == text:
        break
consumer.close()
