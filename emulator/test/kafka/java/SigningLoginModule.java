import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyFactory;
import java.security.Provider;
import java.security.Security;
import java.security.Signature;
import java.security.spec.PKCS8EncodedKeySpec;
import java.time.Instant;
import java.util.Map;
import javax.security.auth.Subject;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.spi.LoginModule;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslClientFactory;
import javax.security.sasl.SaslException;

/** Logs in with OCI-RSA-SHA256. Its options are intent, keyId and keyFile, a PKCS #8 key in DER. */
public class SigningLoginModule implements LoginModule {
  static final String MECHANISM = "OCI-RSA-SHA256";
  /** The program has one client at a time. */
  static Map<String, ?> options;

  static {
    Security.addProvider(new Provider(MECHANISM, "1", MECHANISM) {
      {
        put("SaslClientFactory." + MECHANISM, Factory.class.getName());
      }
    });
  }

  public void initialize(Subject subject, CallbackHandler handler, Map<String, ?> state, Map<String, ?> given) {
    options = given;
  }

  public boolean login() { return true; }
  public boolean commit() { return true; }
  public boolean abort() { return false; }
  public boolean logout() { return true; }

  public static class Factory implements SaslClientFactory {
    public String[] getMechanismNames(Map<String, ?> properties) { return new String[] {MECHANISM}; }

    public SaslClient createSaslClient(
        String[] mechanisms, String id, String protocol, String server, Map<String, ?> properties, CallbackHandler handler) {
      return new Client();
    }
  }

  static class Client implements SaslClient {
    int tokensSent = 0;

    public byte[] evaluateChallenge(byte[] received) throws SaslException {
      try {
        return switch (tokensSent++) {
          case 0 -> message(bytes(option("keyId")), bytes(option("intent")));
          case 1 -> answer(UnknownFieldSet.parseFrom(received).getField(1).getLengthDelimitedList().get(0));
          default -> new byte[0];
        };
      } catch (Exception error) {
        throw new SaslException("The challenge could not be answered", error);
      }
    }

    static byte[] answer(ByteString challenge) throws Exception {
      if (challenge.size() < 32 || challenge.size() > 256) throw new SaslException("A challenge has 32 to 256 bytes");
      long seconds = Instant.now().getEpochSecond();
      byte[] key = Files.readAllBytes(Path.of((String) options.get("keyFile")));
      var signer = Signature.getInstance("SHA256withRSA");
      signer.initSign(KeyFactory.getInstance("RSA").generatePrivate(new PKCS8EncodedKeySpec(key)));
      signer.update(challenge.concat(option("intent")).toByteArray());
      signer.update(ByteBuffer.allocate(8).putLong(seconds).array());
      return message(Field.newBuilder().addVarint(seconds).build(), bytes(ByteString.copyFrom(signer.sign())));
    }

    static ByteString option(String name) { return ByteString.copyFromUtf8((String) options.get(name)); }
    static Field bytes(ByteString value) { return Field.newBuilder().addLengthDelimited(value).build(); }

    static byte[] message(Field first, Field second) {
      return UnknownFieldSet.newBuilder().addField(1, first).addField(2, second).build().toByteArray();
    }

    public String getMechanismName() { return MECHANISM; }
    public boolean hasInitialResponse() { return true; }
    public boolean isComplete() { return tokensSent >= 2; }
    public byte[] wrap(byte[] bytes, int offset, int length) { throw new IllegalStateException(); }
    public byte[] unwrap(byte[] bytes, int offset, int length) { throw new IllegalStateException(); }
    public Object getNegotiatedProperty(String name) { return null; }
    public void dispose() {}
  }
}
