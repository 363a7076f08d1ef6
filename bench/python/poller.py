"""The algorithm of the Python script that Headway replaces, written anew for the benchmark.

It hashes each whole record, keeps the hashes by `id`, and publishes the records whose hash differs.
"""

import argparse
import gzip
import hashlib
import json
import os
import sys
import time
import urllib.request
from collections import OrderedDict

IGNORED_FIELDS = {"$type", "modified", "created", "lastUpdated"}
TTL_SEC = 7200
MAX_IDS = 500_000

# Made once: json.dumps with options builds a new encoder on every call.
to_json = json.JSONEncoder(separators=(",", ":")).encode
to_sorted_json = json.JSONEncoder(separators=(",", ":"), sort_keys=True).encode


class SeenCache:
    """Fingerprints by id, with a TTL that a hit refreshes, and LRU eviction."""

    def __init__(self):
        self.entries = OrderedDict()

    def is_news(self, record_id, digest, now):
        known = self.entries.pop(record_id, None)
        self.entries[record_id] = (digest, now + TTL_SEC)
        if len(self.entries) > MAX_IDS:
            self.entries.popitem(last=False)
        return known is None or known[0] != digest or known[1] < now


class KafkaOutput:
    def __init__(self):
        from confluent_kafka import Producer

        self.topic = os.environ["KAFKA_TOPIC"]
        self.producer = Producer({
            "bootstrap.servers": os.environ["KAFKA_BOOTSTRAP_SERVERS"],
            "security.protocol": "SASL_SSL",
            "ssl.ca.location": os.environ["KAFKA_SSL_CA_LOCATION"],
            "sasl.mechanisms": "PLAIN",
            "sasl.username": os.environ["KAFKA_USERNAME"],
            "sasl.password": os.environ["KAFKA_PASSWORD"],
            "enable.idempotence": False,
            "retries": 5,
            "retry.backoff.ms": 750,
            "linger.ms": 50,
            "batch.num.messages": 1000,
        })

    def send(self, key, value):
        try:
            self.producer.produce(self.topic, value, key)
        except BufferError:
            self.flush()
            self.producer.produce(self.topic, value, key)

    def flush(self):
        if self.producer.flush(120) > 0:
            sys.exit("Some messages were not delivered.")


class PrintedOutput:
    def send(self, key, value):
        print(value)

    def flush(self):
        sys.stdout.flush()


def fetch_board():
    count = os.environ.get("TFL_COUNT")
    url = os.environ["TFL_BASE_URL"] + "/Mode/bus/Arrivals" + (f"?count={count}" if count else "")
    request = urllib.request.Request(url, headers={"Accept-Encoding": "gzip"})
    with urllib.request.urlopen(request, timeout=120) as response:
        return json.loads(gzip.decompress(response.read()))


def fingerprint(record):
    kept = {name: value for name, value in record.items() if name not in IGNORED_FIELDS}
    return hashlib.blake2b(to_sorted_json(kept).encode(), digest_size=16).digest()


def poll(iteration, cache, output):
    started = time.monotonic()
    records = fetch_board()
    published = 0
    for record in records:
        if cache.is_news(record["id"], fingerprint(record), started):
            output.send(record["id"], to_json(record))
            published += 1
    output.flush()
    print(
        f"[POLL] iter={iteration} fetched={len(records)} published={published}"
        f" deduped={len(records) - published} elapsed={time.monotonic() - started:.2f}s",
        file=sys.stderr,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--polls", type=int, required=True)
    parser.add_argument("--dry-run", action="store_true")
    flags = parser.parse_args()
    cache = SeenCache()
    output = PrintedOutput() if flags.dry_run else KafkaOutput()
    for iteration in range(1, flags.polls + 1):
        poll(iteration, cache, output)


if __name__ == "__main__":
    main()
