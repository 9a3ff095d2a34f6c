# The rules that are code, in keys/detect/named/fit.py and judge.py.
# `explain` shows `says`.
# Each example is `PATH | TEXT`, where \n is a line break, and must be decided by its rule.

# Rules that take a value for a key

generated-value:
  says: a generated value under a name such as `password`, `secret`, `api_key` or `token`
  examples: |
    .env | API_KEY={{alnum:32}}
    a.py | token = "{{alnum:32}}"

setting:
  says: a value under a secret's name in a settings file, where even a weak one counts
  examples: |
    .env | DB_PASSWORD=hunter2
    .env | VAULT_PIN=482913

passphrase:
  says: several words under a password's name
  examples: |
    app.yml | password: gravel monsoon fiddle
    a.py | password = "gravel-monsoon-fiddle"
    a.py | password = "gravel monsoon fiddle"
    a.js | const dbPassword = "Gravel-Monsoon-Fiddle";

wrapped-key:
  says: lines of base64 under a secret's name
  examples: |
    .env | SIGNING_KEY="{{base64:64}}\n{{base64:64}}"

password-literal:
  says: a literal under a password's name, outside settings
  examples: |
    a.py | password = "hunter2"

secret-literal:
  says: letters and digits under a secret's name, outside settings
  examples: |
    a.py | client_secret = "hunter2024"

vague-name:
  says: a generated value under a name that may be a secret's, such as `ACME_KEY`
  examples: |
    .env | ACME_KEY={{hex:32}}
    .env | API_BEARER={{alnum:32}}
    app.yml | pepper: {{hex:32}}

second-opinion:
  says: a short, half-random value under a vague name, which detect-secrets takes for a secret
  examples: |
    app.ini | db_key = q7Xw2Zk9Vb4

user-and-password:
  says: a user and a password under a name such as `BASIC_AUTH`
  examples: |
    .env | BASIC_AUTH=admin:hunter2

password-in-name:
  says: a chosen value under a name that has `password` in its midst
  examples: |
    .env | DB_PASSWORD_REPORTS=summer2024

token-format:
  says: a private key or a JWT under a secret's name
  examples: |
    .env | TOKEN=${OTHER:-<<base64url {"alg":"HS256"}>>.<<base64url {"sub":"bot"}>>.{{base64url:43}}}

recovery-phrase:
  says: twelve or more words under a name such as `mnemonic`
  examples: |
    a.js | const mnemonic = "oak pen cup red fox map sun toy jar web example gym";

stock-password:
  says: a value such as `changeme`, left in settings beside a real host
  examples: |
    .env | DB_HOST=db.corp.test\nDB_PASSWORD=changeme

script-variable:
  says: a variable with a secret's name that a script sets
  examples: |
    deploy.sh | export DEPLOY_TOKEN={{alnum:32}}

vendor-key:
  says: a generated value in code, under a secret's name, for a hosted vendor that its name, call or command names
  examples: |
    a.sh | vercel deploy --token {{alnum:24}}
    a.py | DATADOG_API_KEY = "{{hex:32}}"

vendor-name:
  says: a generated value under the bare name of a hosted vendor
  examples: |
    .env | DATADOG={{hex:32}}

record-key:
  says: a generated value under a name such as `key`, which may only index a record
  examples: |
    app.yml | key: {{alnum:32}}

among-labels:
  says: a word under a password's name, amid labels, so it may be a label too
  examples: |
    ui.json | {"a": "Log ind",\n"b": "Brugernavn",\n"password": "Kodeord",\n"c": "Glemt?"}

name-or-password:
  says: words under a bare `secret` or `pass`, which may be a password or the name of an object
  examples: |
    app.yml | secret: my-super-secret-key
    app.yml | secret: gravel-fiddle7
    app.yml | pass: gravelFiddle

word-in-comment:
  says: a plain word in the midst of a comment, with no host near it
  examples: |
    app.ini | ; - redis: network=tcp,password=shop,db=0,pool_size=100

marked-secret:
  says: a generated value in a Kubernetes Secret or a sensitive Terraform output
  examples: |
    a.yaml | kind: Secret\nstringData:\n  billing: {{alnum:32}}

password-argument:
  says: what a command, a call or an SQL statement takes as its password
  examples: |
    a.sh | mysql -u root -phunter2 app

netrc-entry:
  says: the password of a netrc entry
  examples: |
    a.sh | echo "machine git.corp.test login bot password {{alnum:20}}" > ~/.netrc

url-password:
  says: the password in a URL
  examples: |
    .env | URL=postgres://app:hunter2@db.corp.test/app

url-token:
  says: a token in the place of a URL's user
  examples: |
    a.sh | git clone https://{{alnum:32}}@git.corp.test/a.git

basic-login:
  says: the password in a Basic header
  examples: |
    a.sh | curl -H "Authorization: Basic <<base64 bob:hunter2>>"

bearer-token:
  says: the token in a Bearer header
  examples: |
    a.sh | curl -H "Authorization: Bearer {{alnum:32}}"

session-cookie:
  says: a generated value in a cookie that signs someone in
  examples: |
    .env | SESSION_COOKIE={{alnum:32}}

# Rules that turn a value away

too-weak:
  says: too short or too plain for its name and its file
  examples: |
    app.yml | acme_key: shop
    a.py | password = "reset-password-form"
    a.py | password = "must not match"
    a.py | password = "gravel_monsoon_fiddle"
    a.py | render_pass = "gravel-monsoon-fiddle"

no-secret-name:
  says: a value whose name does not say that it is secret
  examples: |
    notes.txt | {{alnum:32}}

public-token:
  says: a certificate, a public key, or a JWT that opens nothing
  examples: |
    .env | SIGNING_KEY="-----BEGIN PUBLIC KEY-----"
