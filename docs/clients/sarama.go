// Written for sarama 1.22, which Debian ships. From 1.40 the import path is github.com/IBM/sarama.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log"
	"os"

	"github.com/Shopify/sarama"
)

type printer struct {
	last     string
	caughtUp context.CancelFunc
}

func (printer) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (printer) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (p printer) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for message := range claim.Messages() {
		fmt.Println(string(message.Value))
		session.MarkMessage(message, "")
		if string(message.Value) == p.last {
			p.caughtUp()
		}
	}
	return nil
}

func main() {
	topic, text := os.Getenv("KAFKA_TOPIC"), os.Args[1]
	brokers := []string{os.Getenv("KAFKA_BOOTSTRAP_SERVERS")}

	config := sarama.NewConfig()
	config.Version = sarama.V2_1_0_0 // Old releases default to a message format that is not served.
	config.Net.TLS.Enable = true
	if path := os.Getenv("KAFKA_SSL_CA_LOCATION"); path != "" {
		pem, err := os.ReadFile(path)
		check(err)
		config.Net.TLS.Config = &tls.Config{RootCAs: x509.NewCertPool()}
		config.Net.TLS.Config.RootCAs.AppendCertsFromPEM(pem)
	}
	config.Net.SASL.Enable = true
	config.Net.SASL.User = os.Getenv("KAFKA_USERNAME")
	config.Net.SASL.Password = os.Getenv("KAFKA_PASSWORD")
	config.Producer.Return.Successes = true
	config.Consumer.Offsets.Initial = sarama.OffsetOldest

	producer, err := sarama.NewSyncProducer(brokers, config)
	check(err)
	_, _, err = producer.SendMessage(&sarama.ProducerMessage{Topic: topic, Value: sarama.StringEncoder(text)})
	check(err)
	check(producer.Close())

	group, err := sarama.NewConsumerGroup(brokers, "example", config)
	check(err)
	ctx, caughtUp := context.WithCancel(context.Background())
	for ctx.Err() == nil {
		check(group.Consume(ctx, []string{topic}, printer{text, caughtUp}))
	}
	check(group.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
