# pip install aiokafka
import asyncio
import os
import ssl
import sys

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

topic, text = os.environ["KAFKA_TOPIC"], sys.argv[1]
connection = {
    "bootstrap_servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
    "security_protocol": "SASL_SSL",
    "sasl_mechanism": "PLAIN",
    "sasl_plain_username": os.environ["KAFKA_USERNAME"],
    "sasl_plain_password": os.environ["KAFKA_PASSWORD"],
    "ssl_context": ssl.create_default_context(cafile=os.environ.get("KAFKA_SSL_CA_LOCATION")),
}


async def main():
    async with AIOKafkaProducer(**connection) as producer:
        await producer.send_and_wait(topic, text.encode())

    group = {"group_id": "example", "auto_offset_reset": "earliest", "enable_auto_commit": False}
    async with AIOKafkaConsumer(topic, **connection, **group) as consumer:
        async for message in consumer:
            print(message.value.decode())
            await consumer.commit()
            if message.value.decode() == text:
                break


asyncio.run(main())
