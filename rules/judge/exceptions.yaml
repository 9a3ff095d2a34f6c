# What looks like a secret and is none. The first entry that applies decides.
#
# An entry applies if all of its fields do. In an expression, each line is an alternative.
#   value, starts, contains   Python expressions for all of the value, its start, or any part
#   name, user, host          expressions for all of the name, or of the user or host beside it
#   before                    the same, for the word that stands directly before the name
#   file                      translation, routes or vocabulary
#   notation                  names from keys/detect/named/candidate.py
#   when, unless              conditions: all of the first hold, and none of the second
#   placeholder               true if it holds in stores too, and for the password in a URL
#   examples                  `PATH | TEXT`, where \n is a line break; each is a key but for this entry
#   keys                      the same, for near misses that are still keys
#
# Conditions on the value:
#   plain, weak, random   only words; not generated; surely generated
#   jumble                from a password generator, however many signs break it up
#   jumble-with-signs     the same, with four signs or more
#   base64                generated, with many capitals and no dot
#   label, sentence       text for people: `Password`, `my-secret`; `Enter it again`
#   made-up               it has a digit, and is no label
#   keyword, asks-to-be-replaced   it has a word of `keywords` or `placeholders` in named.yaml
#   vendor-example        it is in examples.yaml
#   same-as-name, is-its-name   it has the words of its name; it is spelt exactly alike
# On the name: password-name, interface-name, variable.
# On the file: settings, data, quoted (code or JSON, where a literal needs quotes).

# Secrets that are kept elsewhere

variable-reference:
  says: a variable that is filled in later
  placeholder: true
  value: |
    \$\{[\w.-]+(?::.*)?\}
    \$?\{\{[\w.]+\}\}
    \$\([\w.]+\)
    \$env:\w+
    %env\([\w:.]+\)%
    .*\$\{[A-Z_][A-Z\d_]{2,}\}.*
    \$__(?:env|file|vault)\{.*\}
    \{(?:\$|env[:.]|file[:.])[\w./~:-]+\}
  examples: |
    .env | DB_PASSWORD=${k8sDbPwdV2x}
    grafana.ini | client_secret = $__env{SSO_SECRET}
    grafana.ini | password = $__file{/run/secrets/db1}
    app.json | {"apiKey": "{env:K8S_V2_KEY}"}
    Caddyfile | api_token {$CF_V4_TOKEN}

secret-manager-reference:
  says: the address of a secret in a vault, a file or a keyring
  placeholder: true
  value: |
    (?:env|ENV|file|vault|secrets?|ssm|keyring|keychain|cmd|exec|op|sm|classpath|credential):.+
    (?:awskms|gcpkms|ref\+\w+|arn:aws[\w-]*|urn|github|workspace|secretref|encrypted):.+
    @(?:Microsoft\.KeyVault\(|string/|Value\().*
    projects/[\w-]+/(?:secrets|locations)/.*
    (?:id|type)=.*
  examples: |
    .env | API_KEY=op://dev/app/key
    app.yml | password: ssm:/shop/db1

code-reference:
  says: an expression that looks a secret up
  placeholder: true
  value: |
    (?:process\.env|import\.meta|os\.environ|os\.getenv|secrets|env)[./\[(][\w.\[\]'"()-]+
    (?:var|local|data|module|self|this|config|settings|params|inputs)[./\[(][\w.\[\]'"()-]+
    (?:env|getenv|ENV|lookup|file)[(\[].*
    <\+\w+\..*>
  examples: |
    app.yml | password: process.env.DB1
    pipeline.yml | password: <+secrets.getValue("db1")>

encrypted-value:
  says: a value that is encrypted
  placeholder: true
  starts: |
    ENC[(\[]|\{cipher\}|\$ANSIBLE_VAULT
    U2FsdGVkX1|Ag[A-D][\w+/]{290}
  examples: |
    app.yml | password: ENC[AES256_GCM,data:{{base64:20}},type:str]
    sealed.yaml | password: AgB{{base64:400}}

template-expression:
  says: text that a template engine or a shell fills in
  placeholder: true
  contains: |
    \$\{[\w{ !#.].*\}|^\$\{\w+:\d+:\d+\}|^\$\{\w+(?::?[-=]|\()
    \$\([A-Za-z_.-]+(?:\)|[ <:].*\))|^\$\(\w*$|^\$\(\(|^\$\(<
    \{\{.*\}\}|\{%|\{\{$|^[$#%]?\{\{?[\w. ]*$|^\[\[ .* \]\]$
    <%.*%>|^<%|<\?(?:php|=)
    #\{.*\}|%\(\w+\)[sr]|%\{\w|\\#?\(\w+\)|^@\{[\w.]+\}$
  unless: jumble
  examples: |
    app.yml | password: "{{ vault_db1 }}"
    app.yml | password: "[[ .db1 ]]"
    app.properties | db.password=#{db1}#

marked-name:
  says: a name between signs, which is replaced before use
  placeholder: true
  value: |
    \$[A-Z_][A-Z\d_]*(?:[/:.-].*)?|\$\d|\$\[.*\]|\$[A-Za-z_][A-Za-z_.>-]*\d?,?|.*\$[A-Z]+_[A-Z_]+
    %[\w.()]+%|@@?[\w.]+@@?|__\w+__|#\w+#|`.*`|%[sdvrq]|\?+
    <[\w .,:/|@'*-]+>?|\{[\w.\[\]!:'"-]*\}|\[[A-Za-z _.-]+\]|\(\(.*\)\)|\([A-Za-z ]+\)
    \[(?:parameters|variables|concat)\(.*|![A-Za-z]\w*\s.*
  unless: jumble
  examples: |
    .env | DB_PASSWORD=%K8S_DB_PW%
    .env | API_KEY=<v2>
    app.ini | password = @@DB1@@
  keys: |
    .env | DB_PASSWORD=%Xk29fLq0aZ7b%

secret-path:
  says: the path of a secret in Vault, a symbol, or an action's name
  placeholder: true
  value: |
    (?::(?:[a-z]+_)*|[a-z]+/(?:[a-z]+-)+)(?:password|key|token|secret)
    (?:kv\d?|secrets?|[a-z][a-z-]+/[a-z][a-z_-]+)(?:/[a-z][a-z_-]+\d?)+(?:[#:][a-z_-]+)?
  unless: jumble
  examples: |
    values.yaml | password: secret/data/db#password
  keys: |
    .env | DB_PASSWORD=shop/gravel-fiddle

variable-name:
  says: the name of a variable
  value: '[A-Z][A-Z\d]*(?:_[A-Z\d]+)+'
  notation: assignment argument after-superuser comparison netrc url-password basic
  when: label
  unless: random
  examples: |
    app.yml | password: DB2_PASSWORD

password-variable-name:
  says: the name of another setting that holds the password
  notation: assignment
  value: '(?i:\S*_\S*?(?:password|passwd|pwd))'
  when: plain
  unless: variable
  examples: |
    app.yml | db_password: vault_db_password

private-key-name:
  says: the name of a private key
  notation: assignment
  name: '(?i:.*private.*)'
  value: '\S+'
  when: plain
  unless: password-name
  examples: |
    app.yml | private_key: id_rsa

kubernetes-secret-name:
  says: the name of a Kubernetes Secret
  notation: assignment
  name: '(?i:.*secret)'
  value: '[a-z][a-z\d.-]*-(?:auth|login|credentials|creds|config|tls|db|ca|certs?)\d?'
  when: weak
  unless: variable
  examples: |
    values.yaml | passwordSecret: shop-db-login
    values.yaml | clientSecret: shop-sso-creds
    gateway.yaml | - secret: shop-ca1
  keys: |
    app.yml | secret: my-super-secret-key

kubernetes-secret-entry:
  says: the name of an entry in a Kubernetes Secret
  notation: assignment
  name: '.*[sS]ecretKey'
  when: plain label
  unless: variable
  examples: |
    pod.yaml | secretKey: password

# Placeholders

keyword:
  says: a setting or a type, such as `true` or `required`
  placeholder: true
  when: keyword
  examples: |
    app.yml | password: required

masked-value:
  says: a value that was hidden or cut short
  placeholder: true
  contains: '[xX]{6}|\*\*\*|\.\.\.|…|•|[_-][xX]{3,}$'
  unless: jumble-with-signs
  examples: |
    .env | API_KEY=sk-{{alnum:8}}...

one-character:
  says: one character over and over, or only signs
  placeholder: true
  value: '(?i:(.)\1*|[0-]+|\W+|(?:mdaw)+)'  # the last is zeros in base64
  examples: |
    .env | DB_PASSWORD=00000000

vendor-example:
  says: a value that a vendor prints in its documentation
  placeholder: true
  when: vendor-example
  examples: |
    .env | API_TOKEN=mF_9.B5f-4.1JqM

marked-as-example:
  says: a value with EXAMPLE or the like in capitals
  placeholder: true
  contains: EXAMPLE|PLACEHOLDER|REDACTED
  examples: |
    .env | API_KEY={{alnum:20}}EXAMPLE

called-example:
  says: words that call the value an example
  placeholder: true
  contains: '(?i:example|placeholder|redacted)'
  unless: jumble
  examples: |
    .env | API_KEY=myexamplekey

typed-sequence:
  says: a long value that counts up
  placeholder: true
  value: '.{16,}'
  contains: |
    (?i:abcd-?efgh|123456789|000000000000|beefdeadbeef|a1b2c3d4|0102030405|abc123abc123)
  examples: |
    .env | API_KEY=a1b2c3d4e5f6a7b8c9d0
    .env | APP_PASSWORD=abcd-efgh-ijkl-mnop

to-be-replaced:
  says: words such as `your` or `changeme`
  placeholder: true
  when: asks-to-be-replaced
  unless: random jumble
  examples: |
    .env | API_TOKEN=put_it_here
  keys: |
    .env | DB_PASSWORD=WeAreHere2024!

# Values that are public, or open nothing

password-hash:
  says: the hash of a password
  starts: |
    (?:\w+:)?\\?\${1,2}(?:2[abxy]?|[1567y]|gy|apr1|sha1|md5|argon2\w*|scrypt|pbkdf2[\w-]*|[PHS])\\?\$
    \{(?:S?SHA[\w-]*|S?MD5[\w-]*|(?:BLF-)?CRYPT|bcrypt|scrypt|(?i:argon2\w*|pbkdf2[\w-]*))\}
    (?:pbkdf2|bcrypt|argon2|scrypt)\w*[$:]|grub\.pbkdf2\.|#jbcrypt:|AQAAAA[EI]AA[\w+/]{60}
    (?:sha\d+|md5)[:$-].{20}|SHA256:|SCRAM-SHA-\d+\$|md5[\da-f]{32}$|\*[\dA-F]{40}$
  examples: |
    app.yml | password: '$2b$12${{alnum:53}}'
    compose.yml | ADMIN_PASSWORD: $$2y$$10$${{alnum:53}}
    dovecot.conf | password = {SHA512-CRYPT}$6${{alnum:16}}${{alnum:86}}
    grub.cfg | password = grub.pbkdf2.sha512.10000.{{HEX:128}}
    users.json | {"password": "AQAAAAEAACcQAAAAE{{base64:65}}=="}
    jenkins.yaml | password: "#jbcrypt:$2a$10${{alnum:53}}"

publishable-key:
  says: a key or an id that its vendor means to be public
  starts: |
    pk_(?:live|test)_|pk\.ey|pk-lf-|phc_|sb_publishable_|pub[\da-f]{32}$
    A(?:KIA|SIA|IDA|ROA)[A-Z\d]{16}$|.*\.apps\.googleusercontent\.com$
    \w+(?:/|%2F)\d{8}(?:/|%2F)[\w%/-]+4_request$
  examples: |
    .env | STRIPE_KEY=pk_live_{{alnum:24}}

public-key:
  says: the public half of a key pair, a certificate, or a wallet's address
  starts: |
    ssh-(?:rsa|dss|ed25519)|ecdsa-sha2-|AAAA[BC]3Nza|MIIBIjANBg|MIGfMA0G|MFkwEwYH|MCowBQYD
    LS0tLS1CRUdJTiB(?:DRVJU|QVUJM)|age1[\da-z]{58}$|RW[Q-T][\w+/]{53}$|0x[\da-fA-F]{40}$
  examples: |
    sources.toml | minisign_key = 'RWQ{{alnum:53}}'

gpg-fingerprint:
  says: the fingerprint or id of an OpenPGP key
  notation: assignment
  name: |
    (?i:(?!.*(?:jwt|hmac|secret|api|token|webhook)).*(?:sign|gpg|pgp|apt|rpm|repo|release|recv).*keys?)
    (?i:keys?)
  value: '(?:0x)?(?:[\dA-F]{16}|[\dA-F]{40})!?'
  examples: |
    app.ini | signing_key = {{HEX:40}}
    .env | RELEASE_SIGNING_KEY=9F{{HEX:14}}
    apt.yml | key: {{HEX:40}}
  keys: |
    .env | JWT_SIGNING_KEY={{HEX:40}}

sentry-public-key:
  says: the key of a Sentry address, which only lets a program send events
  notation: assignment
  name: '(?i:sentry_?key)'
  value: '[\da-f]{32}'
  examples: |
    app.log | POST /api/2/envelope/?sentry_key={{hex:32}}&sentry_version=7
  keys: |
    .env | SENTRY_API_KEY={{hex:32}}

android-backup-key:
  says: the key of Android's backup service, which is shipped in the app's manifest
  notation: assignment
  name: 'com\.google\.android\.backup\.api_key'
  examples: |
    a.xml | <meta-data android:name="com.google.android.backup.api_key" android:value="{{alnum:50}}"/>

sentry-address:
  says: the public key in a Sentry address
  notation: url-user
  host: '.*sentry.*'
  examples: |
    .env | DSN=https://{{hex:32}}@o1.ingest.sentry.io/2

shared-link:
  says: the token of a Firebase download link, which is made to be shared
  notation: assignment
  before: '.*alt=media&(?:amp;)?'
  examples: |
    notes.md | https://a.test/o/a.png?alt=media&token={{uuid}}

helm-checksum:
  says: the digest of a Secret, by which Helm restarts a pod
  notation: assignment
  before: '.*checksum/'
  examples: |
    pod.yaml | checksum/secret: {{hex:64}}

record-id:
  says: the UUID that indexes a record
  notation: assignment
  name: '(?i:keys?)'
  value: '(?i:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})'
  unless: variable
  examples: |
    app.yml | key: {{uuid}}

record-digest:
  says: the digest that indexes a record in a data file
  notation: assignment
  name: '(?i:keys?)'
  value: '[\da-f]{40}|[\da-f]{64}'
  when: data
  examples: |
    cache.json | {"key": "{{hex:40}}"}

primary-key:
  says: a row's primary key; a wallet's private key has 64 hex digits
  notation: assignment
  name: '(?i:(?:.*[_.-])?pk(?:[_\d].*)?)'
  value: '(?!(?:0x)?[\da-fA-F]{64}$|[1-9A-HJ-NP-Za-km-z]{87,88}$).*'
  examples: |
    app.yml | order_pk: {{uuid}}
  keys: |
    .env | DEPLOYER_PK=0x{{hex:64}}

desktop-session:
  says: the number that a terminal or a desktop gives its session
  notation: cookie-variable
  name: '.*_SESSION'
  value: '.{0,39}|.*(?i:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}).*'
  examples: |
    .env | WT_SESSION={{uuid}}

desktop-cookie:
  says: a cookie of the desktop or its sound server
  notation: cookie-variable
  name: '(?:XDG|PULSE)_.*'
  examples: |
    .env | XDG_SESSION_COOKIE={{hex:32}}

# Other things that stand after such a name

address:
  says: a URL
  starts: '[a-zA-Z][\w+.:-]{0,30}://|//(?:[a-z\d-]+\.)+[a-z]{2,6}/'
  examples: |
    app.yml | password: https://a.test/v1/reset

path:
  says: the path of a file
  value: |
    (?:~|\.{1,2})/[\w.@ /+-]*(?::r[ow])?|/[\w.@ +-]*/[\w.@ /+-]*(?::r[ow])?
    (?:[A-Za-z]:[\\/]|\.{1,2}\\)[^!"#&*;<>?^`|]*
    [\w./\\-]+\.(?:pem|key|crt|cer|p12|pfx|jks|p8|pub|json|ya?ml|txt|env|gpg|asc|enc)
    [\w./\\-]+\.(?:js|ts|py|php|html?|png|svg|jpe?g|sh|xml|md)
  unless: base64  # one such value in 64 begins with a slash
  examples: |
    .env | API_KEY=./keys/v2.pem

unusual-path:
  says: a path with one part, or with signs that are rare in paths
  value: '/[\w.@ +-]*(?::r[ow])?|(?:[A-Za-z]:[\\/]|\.{1,2}\\).*'
  unless: base64 jumble
  examples: |
    app.yml | password: /reset

version:
  says: the version of a package
  starts: |
    (?:[~^<>=]=? ?|v|workspace:|npm:.*@\^?)?\d+\.[\dx*]+(?:$|\.[\dx*]+(?:$|[ (+-]))
    dev-(?:master|main|develop)$
  examples: |
    deps.json | {"generate-password": "1.7.1"}

quantity:
  says: a length of time, a rate, a date or a number in hex
  value: |
    \d+(?:ms|s|m|h|d|px|em)|\d+/\d*[smhd](?:/\w+)?
    \d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)?|0x[\da-fA-F]{1,16}
  examples: |
    limits.yml | password: 5/m/user

cipher-list:
  says: the name of a cipher, or a list of them
  value: |
    (?i:(?:[!+-]?(?:tls|ssl|ec)?(?:ecdhe?|dhe?|edh|rsa|dsa|psk|aes|chacha|poly|gcm|cbc|ctr|ccm|sha|md|des|rc|hmac|with|camellia|[ae]null|high|medium|low|export|umac|etm|tls|3des)\d*(?:@openssh\.com)?(?:[_+:, -]|$)|\d{3}[_-]){3,}+)
  examples: |
    app.yml | secret: ECDHE-RSA-AES128-GCM-SHA256:ECDHE-ECDSA-CHACHA20-POLY1305
    .env | TLS_PSK=TLS_PSK_WITH_AES_128_CBC_SHA
    .env | SIGNING_KEY=aes-256-gcm
  keys: |
    .env | DB_PASSWORD=ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-ecdh-{{alnum:8}}

escape-or-data:
  says: escapes, a character class, or a piece of JSON
  value: |
    (?:\\[uUx][\da-fA-F]{2,8})+|\\(?:033|e|x1[bB])\[.*
    .*\[(?:a-z|A-Z|0-9).*
    \{"\w+":.*\}|\[(?:\{"\w+":.*|"[\w+/=-]+"(?:,.*)?\])
  examples: |
    a.sh | PASS="\033[32mok"

source-code:
  says: a call, a selector, a pattern or a rule for validation
  value: |
    \{\s*["'].*\}|\[\s*["'{\[].*|\^.*\$|/\^.*|.*\(\?[=:!].*
    (?:required|nullable|sometimes)\|.*|\w*\[(?:type|name|id)\W.*|//?\w*\[@.*
    [A-Za-z_][A-Za-z_.:]*(?:\(\)|\([\w"'$., ]+\)|\[["'].*\])[;,]?
    [A-Za-z_.]{6,}[(\[].*[)\]][;,.]?|function\(.*|[A-Za-z_]+(?:\.[A-Za-z_]{3}\w*)+[(\[].*
    [A-Z][A-Za-z]+\[[a-z]+\]?|(?:None|null)[),:;]+|\w+=["']?%s["']?|[a-z_]+(?:\.[a-z_]+)+,
  unless: jumble
  examples: |
    rules.yml | password: required|min:8

route:
  says: the controller and action of a route
  notation: assignment
  file: routes
  value: '[a-z_/]+#[a-z_]+'
  examples: |
    config/routes.rb | post 'password' => 'accounts#update'

vocabulary-index:
  says: the number of a word in a model's vocabulary
  notation: assignment
  file: vocabulary
  value: '\d+'
  examples: |
    vocab.json | {"login": 340, "password": 21218}

# Text for people

translation:
  says: words in a translation
  notation: assignment
  file: translation
  value: '(?:\D|\\u[\da-fA-F]{4})+'
  unless: random
  examples: |
    fr.json | {"api_key": "Cl\u00e9-API"}
    i18n/hu.json | {"SecretKey": "TitkosKulcs"}

prompt:
  says: a word and a colon, as a form asks for a password
  notation: assignment
  value: '[A-Z][a-z]+:'
  unless: variable
  examples: |
    app.json | {"password": "Fjalekalimi:"}

sentence:
  says: a sentence
  notation: assignment
  contains: ' '
  when: sentence
  examples: |
    app.yml | password: Type it once more
  keys: |
    app.yml | password: correct horse battery staple

interface-text:
  says: the switch or the text of a name such as `showPassword`
  notation: assignment
  when: interface-name weak
  unless: made-up
  examples: |
    app.yml | forgotPassword: Glemt

label:
  says: a label, a selector, or the name of a property
  notation: assignment
  value: '[A-Z#._]\S*|\S*\.\S*'
  when: plain label
  examples: |
    app.json | {"password": "Password"}

other-language:
  says: a word with letters beyond ASCII, where no variable is set
  notation: assignment
  contains: '[^\x00-\x7f]'
  when: plain
  unless: variable
  examples: |
    app.json | {"api_key": "Clé-API"}

word-for-a-key:
  says: a word with letters beyond ASCII, which no issued key has
  notation: assignment
  value: '[^\W\d_]+'
  contains: '[^\x00-\x7f]'
  unless: password-name
  examples: |
    .env | API_KEY=ключ

name-again:
  says: the name over again
  notation: assignment
  when: plain same-as-name
  unless: variable password-name
  examples: |
    app.yml | client_secret: client-secret

name-mapped-to-itself:
  says: a name that code or JSON maps to itself, with no host or user beside it
  notation: assignment
  host: ''
  user: ''
  when: is-its-name quoted
  examples: |
    fields.json | {"password": "password"}
  keys: |
    app.json | {"user": "shop", "password": "password"}

# Logins that manuals repeat

user-and-password-in-manual:
  says: a URL such as `user:password@host`
  notation: url-password
  user: '(?i:user|username|myuser|login|foo)'
  when: weak label
  examples: |
    .env | URL=postgres://user:password@db/app

stock-login-in-manual:
  says: the stock login of Oracle or RabbitMQ, outside settings
  notation: url-password
  user: scott|guest
  value: tiger|guest
  unless: settings
  examples: |
    notes.md | oracle://scott:tiger@orders/a

word-for-no-host:
  says: a plain word in a URL for no real host, outside settings
  notation: url-password
  host: |
    (?i:(?:.*\.)?example\.(?:com|org|net)|localhost|127\.0\.0\.1|)
    (?i:(?:my|some|your)?[._-]?(?:host|hostname|server|domain|proxy|foo|bar)(?:\.\w+)?)
  when: plain
  unless: settings
  examples: |
    notes.md | postgres://app:shop@localhost/app
