# Words by which a secret with no shape is known. Every list is separated by spaces.

# A name is split into words, and its last word says what it holds.
password: >-
  password passwd passphrase passwort senha psk pgpassword dbpass
  dbpwd storepass keypass requirepass masterauth rootpw bindpw sshpass userpass adminpass smtppass
  rootpass mysqlpass ftppass mailpass dbpw pswd paswd psswd pasword passwrd pswrd pword pwrd
  passw kennwort wachtwoord contrasena motdepasse
short-password: pass passe pwd pw psw passcode
secret: >-
  secret apikey secretkey accesskey privatekey authkey appkey masterkey accountkey licensekey
  apitoken authtoken accesstoken refreshtoken secretaccesskey
token: token authorization
key: >-
  key keys auth credential credentials cred creds pat bearer tokens secrets passwords mnemonic
  pepper pk
# These are looked for only after an underscore.
abbreviations: pat pk

# Two words that say it only together.
password-pairs: >-
  vault-pin card-pin sim-pin hsm-pin token-pin user-pin so-pin admin-pin security-pin unlock-pin
  wallet-pin key-pin yubikey-pin piv-pin login-pin access-pin account-pin bank-pin master-pin
  password-pepper
token-pairs: sonar-login dsonar-login
key-pairs: seed-phrase recovery-phrase wallet-seed hash-pepper

# Source code is searched only for these parts of the words above, since there are so many hits.
# After a clear one, any literal is read. After a vague one, only one that looks generated.
clear-in-code: pass password passwd passphrase swd pwd _pw secret secret-key api-key
vague-in-code: token key auth cred bearer pepper _pk

# Words that may follow the last word without changing its meaning.
suffixes: >-
  prod production prd live dev development stage staging stg qa uat test sandbox local old new
  backup bak primary secondary alt value val str string text plain plaintext raw b base hex v
  default current previous bytes ro rw readonly

# Before `key` or `token`, these leave no doubt.
strong: >-
  api secret access private priv auth master signing sign encryption encrypt crypto app application
  license licence account service admin client subscription shared hmac jwt deploy write bearer
  refresh oauth personal bot security registration runner root webhook consumer developer sas
  functions management server role aes cipher

# Before `key` or `token`, these name something that opens nothing.
not-keys: >-
  public pub publishable site anon cache foreign partition sort idempotency idempotence idempotent gpg
  pgp host kms object row routing lookup translation message issue hash range group index unique
  query search state redirect next page paging pagination continuation marker csrf xsrf forgery
  authenticity verification verify cancel cancellation sync lock change resume pad eos bos unk sep cls mask
  start end stop design color colour hot short shortcut meta map dedup deduplication shard tag
  label prefix field column record item node parent product project instrumentation websocket
  request forward backward task upload apt repo trusted content asset file postman recv

# Before `pass`, the same.
not-passwords: >-
  proxy fastcgi uwsgi scgi grpc memcached first second third last next single multi one two render
  shadow compiler by low high band should must will all tests boarding en

# Before `secret`, these name the Kubernetes object that holds one.
not-secrets: existing pull tls cert from config env credentials external kubernetes

# Under one of these names, a settings file holds prose.
prose: description summary help doc documentation comment note notes usage longdescription

# A name that holds one of these is about a hash, or about a secret kept elsewhere.
derived: hash hashed digest checksum fingerprint thumbprint encrypted sealed masked crypted

# A name that ends in one of these describes a secret, and does not hold it.
descriptions: >-
  file files filename filepath path dir directory folder location url uri endpoint host port name
  names id ids arn ref reference alias version type kind format length len size bits min max count
  limit ttl expiry expires expiration lifetime timeout age at time date env var variable header field
  param parameter attribute prefix suffix pattern regex regexp policy rule rules label hint prompt
  title message msg error description help placeholder template command cmd helper provider store
  source method mode algorithm alg encoding enabled disabled required sock socket user username
  email issuer audience scope scopes address contract mint symbol sha md salt nonce iv class icon
  selector chars characters charset alphabet uuid guid oid domain region etag commit revision pair
  signature input output code state status vault ring used changed created updated

# A name that holds one of these is a switch or a piece of interface text.
interface: >-
  is has use uses show hide allow enable disable disabled require requires need needs no forgot forgotten
  reset change enter invalid wrong incorrect missing empty bad weak strong ask prompt label error err
  msg message hint title toggle validate check get find fetch remember save update
  without skip lbl btn icon field input type action route url path

# Values that are settings or types.
keywords: >-
  true false yes no on off null nil none undefined nan empty unset unknown string str text int integer
  number bool boolean object array bytes varchar char any required optional enabled disabled auto
  default inherit read write prompt ask stdin env environment file hidden include omit same-origin
  always never value val n/a na tbd plain plaintext basic bearer oauth oauth2 md5 sha1 sha256 sha512
  bcrypt scram-sha-256 utf8 utf-8 base64 function masked filtered sensitive secure securestring
  random generate generated keyring keychain vault not_set notset unused ignored deprecated
  x-oauth-basic self this latest enable disable invalid exclude redact mask hash hashed encrypted
  allow deny compat

# A value with one of these among its words was meant to be replaced.
placeholders: >-
  your yours here example examples placeholder changeme changethis redacted dummy fake
  sample generateme todo fixme replace replaceme insert enter paste xxx xxxx removed censored youre
placeholder-pairs: >-
  change-me change-this fill-in fill-me set-me set-this not-set not-real not-a goes-in to-be
  you-must must-generate never-guess

# Words that stand for a secret in a label or in documentation.
labels: >-
  password passwords passwd pass pwd pw passphrase secret secrets token key apikey credential
  credentials passwort kennwort contrasena senha wachtwoord salasana parola heslo haslo losenord
  adgangskode passord jelszo sifre lozinka geslo passe contrasenya pasvorto
stand-ins: foo bar baz qux test testing abc xyz user username name my the some a pas p

# A value with spaces and one of these is a sentence.
sentence-words: >-
  the a an is are was be to for of in on or and not no your you must should please with this that
  it if can cannot will de la le el du des und ist der die das see use used from files compat

# Names that stand beside a password.
hosts: host hostname server addr address endpoint datasource
users: user username userid uid login

# Names that end in one of these give the address of a key's server, if their value is a URL.
addresses: url uri urls uris dsn base instance site
host-lists: hosts servers brokers nodes endpoints
# These say how a login is made, and not to what: LDAP_BIND_PASSWORD is for LDAP_URL.
login-words: auth authentication authorization basic credentials creds bind sasl bootstrap
# With one of these, an address is not where a key is sent.
other-addresses: redirect callback return home homepage docs logo icon image proxy public frontend
# With one of these, a list of hosts is not of a key's servers.
other-lists: allowed allow allowlist whitelist trusted cors origins

# A value made of these alone is a stock login or a typed dummy.
filler: >-
  password passwd passwort pass pwd word passphrase secret secrets token key apikey api access refresh
  auth oauth client jwt session cookie admin administrator root guest user username postgres
  postgresql mysql mariadb mongo mongodb redis rabbit rabbitmq minio minioadmin elastic kibana neo4j
  grafana keycloak vagrant docker oracle tiger changeit change default demo test testing tests dev
  development local insecure unsafe mock stub dummy fake sample temp build foo bar baz qux abc abcd
  abcde abcdef abcdefg xyz asd asdf qwe qwerty my the some super very top not real this is for
  only just another other new old wrong invalid bad valid important long random strong secure value
  string app db database pw blah packer sk whsec
  changed replace should use your own with which least thing complicated complex ultra chars
  characters exactly of guess keyboardcat in-production in_production

# These may stand between such words: `change-me-in-production`.
joining-words: a at be do hard it me to

# A guessable value with one of these among its words is a typed dummy.
dummy-marks: test testing dev development local insecure unsafe mock stub demo key pass

# Where one of these is in a path, name or heading, no value is local.
deployed: prod production prd staging live

# Services that are programs or protocols, and not a vendor's hosted product.
self-hosted: >-
  postgres mysql mongodb redis sqlserver oracle rabbitmq kafka elasticsearch clickhouse cockroachdb
  influxdb smtp ftp ssh ldap git gnupg age wireguard kubernetes helm docker docker-swarm consul nomad
  vault argocd jenkins gitea drone grafana sonarqube teamcity ansible maven gradle rclone s3cmd
  splunk headscale ntfy truenas dependency-track openstack prisma dbt matrix outline mcp soot

# Even a weak password for one of these is never local: nobody runs one in a checkout.
never-local: snowflake gmail salesforce github bitbucket pypi npm

# Words that name the same server.
databases: db database datasource jdbc sql pg postgres postgresql mysql mariadb mssql mongo mongodb
mail: mail smtp email mailer imap

# Beside an image's name, these leave a password one of that server's own.
server-accounts: root admin superuser default initdb init security user sa bootstrap docker

# A word of an image's name, and what its variables call it.
image-names: >-
  postgis=postgres pgvector=postgres timescaledb=postgres postgresql=postgres mariadb=mysql
  percona=mysql mssql=sa sql=sa sql=mssql grafana=gf keycloak=kc elasticsearch=elastic valkey=redis
  mongodb=mongo mongo=mongodb db=postgres db=mysql db=mariadb

# The letters that often follow each letter in words and identifiers.
followers: >-
  a:bcdfgiklmnprstuvwxy b:aeilorsuy c:acehiklorstu d:abdeilorstu e:abcdefgilmnopqrstvwxy
  f:aefilortuy g:aeghilnorsu h:aeiortu i:abcdefglmnoprstvxz j:eos k:aeis l:adeilostuy m:abeimopsuy
  n:acdefgiklnopstuvy o:abcdfgiklmnoprstuvwx p:aehiloprstuy q:lu r:acdefgiklmnoprstuvwy
  s:acefhiklopqstuwy t:acehiloprstuy u:abcdefgilmnprst v:aeio w:aehinors x:ceipt y:ipst z:aeo

# The vendor generates the names of hosts under these domains, so such a name is not masked.
assigned-domains: >-
  amazonaws.com amazonaws.com.cn on.aws awsapps.com cloudfront.net azmk8s.io azurewebsites.net
  azuredatabricks.net googleusercontent.com gke.goog run.app cloudflarestorage.com
  cloudflareaccess.com ondigitalocean.com linodelke.net scw.cloud oraclecloud.com appdomain.cloud
  supabase.co mongodb.net neon.tech clickhouse.cloud cockroachlabs.cloud upstash.io redis-cloud.com
  redislabs.com cloud.es.io render.com weaviate.cloud qdrant.io pinecone.io
