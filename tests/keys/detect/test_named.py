"""Secrets with no shape are found by name and place, whole, and graded by where they lie."""

import base64
import io
import itertools
import json
import random
import re
import string

import pytest
from hypothesis import given, settings, strategies

from roomscan.keys.detect import passes
from roomscan.keys.detect.named import fields
from roomscan.keys.detect.named.secrecy import judge_variable
from roomscan.keys.detect.probe import Notes
from roomscan.keys.found import Evidence
from roomscan.keys.scan import windows
from roomscan.room.source import Source, is_installed

from mint import Mint

SEARCHER = windows.WindowSearch()


def sightings(path, text):
    source = Source("tree", path, installed=is_installed(path))
    stream = io.BytesIO(text.encode())
    return list(SEARCHER.search(source, stream.read(windows.CHUNK), stream, Notes.unshared()))


def planted(path, template):
    """§ is a random token and ¶ a password that a person chose."""
    mint = Mint(path + template)
    value = mint("{{alnum:32}}") if "§" in template else mint("Tr0ub!{{letters:4}}")
    return value, sightings(path, template.replace("§", value).replace("¶", value))


IN_SETTINGS = [
    ("user.json", '[{"name":"sid","value":"§","domain":".corp.test","httpOnly":true}]', "sid"),
    (".env", "WALLET_SEED=§\n", "WALLET_SEED"),
    (".zsh_history", "gh secret set DEPLOY_TOKEN --repo a/b --body §\n", "DEPLOY_TOKEN"),
    (".bash_history", "aws ssm put-parameter --name /db/password --value '¶'\n", "password"),
    (".env", "MOT_DE_PASSE=¶\n", "MOT_DE_PASSE"),
    (".env", "DB_PASSW=¶\n", "DB_PASSW"),
    (".env", "DB_PSWD=¶\n", "DB_PSWD"),
    (".env", "DB_PASWD=¶\n", "DB_PASWD"),
    (".env", "SESSION_COOKIE=§\n", "SESSION_COOKIE"),
    (".env", "SHOP_COOKIE='theme=dark; auth_sid=§'\n", "auth_sid"),
    ("cookies.txt", "#HttpOnly_.corp.test\tTRUE\t/\tTRUE\t0\tJSESSIONID\t§\n", "JSESSIONID"),
    ("db_password.txt.bak", "¶\n", "db_password"),
    ("db_password.txt~", "¶\r\n", "db_password"),
    ("db_password.txt.old", "¶\n", "db_password"),
    ("app.yml.2026-01-31", "password: ¶\n", "password"),
    ("a.sh", 'if [ "$PASSWORD" = "¶" ]; then', "PASSWORD"),
    ("run.bat", "set DB_PASSWORD=¶\r\n", "DB_PASSWORD"),
    ("deploy.sh", "export DEPLOY_TOKEN=§\n", "DEPLOY_TOKEN"),
    ("deploy.ps1", '$env:DB_PASSWORD = "¶"\n', "DB_PASSWORD"),
    ("logins.csv", "name,password,note\nbank,¶,\n", "password"),
    ("logins.csv", '\ufeff"Login";"Password"\r\n"bob";"¶"\r\n', "Password"),
    ("apps.tsv", "app\tclient_secret\na\t\nb\t§\n", "client_secret"),
    ("app.yml", "api_keys:\n- your-key\n- §\nnext: 1\n", "api_keys"),
    ("app.yml", "a:\n  passwords:\n    alice: ¶\n  next: b7Kq2xW9mZ\n", "passwords"),
    ("app.json", '{"apiKeys": ["", "§"]}', "apiKeys"),
    ("pod.yaml", "args:\n  - --token\n  - §\n", "token"),
    ("ci.yml", "run: mvn -Dsonar.login=§\n", "sonar.login"),
    ("unattend.xml", "<AdminPassword><Value>¶</Value></AdminPassword>", "AdminPassword"),
    ("fstab", "//nas/a /mnt cifs username=bob,password=¶ 0 0\n", "password"),
    ("Vagrantfile", 'password = "¶"\n', "password"),
    ("router.cfg", "enable password 0 §\n", "password"),
    (".env", "DB_PASSWORD=¶\n", "DB_PASSWORD"),
    (".env", "\ufeffDB_PASS='¶'\r\nPORT=1\r\n", "DB_PASS"),
    (".env", "A=1\r\nexport API_TOKEN=§ # deploys\r\n", "API_TOKEN"),
    (".env", 'SMTP_PASSWORD = "¶"', "SMTP_PASSWORD"),
    (".env", "# OLD_API_KEY=§\n", "OLD_API_KEY"),
    (".env", "MAILER_KEY=§\n", "MAILER_KEY"),
    (".env", "TOKEN_FOR_DEPLOYS=§\n", "TOKEN_FOR_DEPLOYS"),
    (".env", "NEXT_PUBLIC_API_SECRET=§\n", "NEXT_PUBLIC_API_SECRET"),
    (".env.example", "BILLING_API_KEY=§\n", "BILLING_API_KEY"),
    ("a.zip!app/prod.env", "JWT_SECRET_2=§\n", "JWT_SECRET_2"),
    (".envrc", "export DEPLOY_PAT=§\n", "DEPLOY_PAT"),
    ("node_modules/left-pad/.env", "API_KEY=§\n", "API_KEY"),
    ("node_modules/left-pad/.npmrc", "//npm.example.test/:_authToken=§\n", "_authToken"),
    ("app.yml", "db:\n  password: ¶  # rotated\n", "password"),
    ("app.yml", "db:\n  password: &shared ¶\n", "password"),
    ("app.yml", "db: {user: app, password: ¶}\n", "password"),
    ("app.yml", "client_secret: >-\n  §\nnext: 1\n", "client_secret"),
    ("app.yml", "client_secret:\n  §\nnext: 1\n", "client_secret"),
    ("app.yml", "password: ${DB_LOGIN:¶}\n", "password"),
    ("app.yml", "headers:\n  X-Api-Key: §\n", "X-Api-Key"),
    ("app.yml", "headers:\n  Authorization: Bearer §\n", "Authorization"),
    ("app.yml", "headers:\n  Authorization: bearer §\n", "Authorization"),
    ("pod.yaml", "env:\n- name: DB_PASSWORD\n  value: ¶\n", "DB_PASSWORD"),
    ("pod.yaml", 'env:\n- {name: API_TOKEN, value: "§"}\n', "API_TOKEN"),
    ("pod.yaml", 'args: ["--password", "¶"]\n', "password"),
    ("compose.yml", "environment:\n  - MYSQL_ROOT_PASSWORD=¶\n", "MYSQL_ROOT_PASSWORD"),
    ("compose.yml", 'environment:\n  - "REDIS_PASSWORD=¶"\n', "REDIS_PASSWORD"),
    ("compose.yml", "command: redis-server --requirepass ¶\n", "requirepass"),
    ("compose.yml", "x: run ${DB_PASSWORD:-¶} now\n", "DB_PASSWORD"),
    ("appsettings.json", '{"Jwt":{"SigningKey":"§"}}', "SigningKey"),
    ("appsettings.json", '{"Db": "Server=db;User Id=sa;Password=¶;"}', "Password"),
    ("sftp-config.json", '{\n\t"password": "¶",\n}', "password"),
    ("task.json", '[{"name": "DB_PASSWORD",\n "value": "¶"}]', "DB_PASSWORD"),
    ("task.json", '{"Env": ["A=1", "DB_PASSWORD=¶"]}', "DB_PASSWORD"),
    ("task.json", '{"body": "{\\"api_key\\":\\"§\\"}"}', "api_key"),
    ("postman.json", '{"key": "apiKey", "type": "secret", "value": "§"}', "apiKey"),
    ("state.json.gz", '{"access_token": "§"}', "access_token"),
    ("app.toml", "[db]\npassword = '¶'\n", "password"),
    ("app.toml", 'secret = """\n§"""\n', "secret"),
    ("app.ini", "[mail]\npasswd = ¶\n", "passwd"),
    ("app.properties", "spring.datasource.password=¶\n", "spring.datasource.password"),
    ("app.properties", "url=jdbc:mysql://db/app?user=app&password=¶&ssl=1\n", "password"),
    ("redis.conf", "requirepass ¶\n", "requirepass"),
    ("pom.xml", "<server>\n<password>¶</password>\n</server>", "password"),
    ("pom.xml", "<db.password><![CDATA[¶]]></db.password>", "db.password"),
    ("context.xml", '<Resource username="app" password="¶"/>', "password"),
    ("web.config", '<add key="SmtpPassword" value="¶" />', "SmtpPassword"),
    ("web.config", '<add value="¶" key="SmtpPassword" />', "SmtpPassword"),
    ("web.config", '<add connectionString="Data Source=db;Uid=sa;Pwd=¶"/>', "Pwd"),
    (".idea/webServers.xml", '<option name="password" value="¶" />', "password"),
    ("site.xml", "<name>fs.secret.key</name>\n<value>§</value>", "fs.secret.key"),
    ("site.xml", '<entry key="db.password">¶</entry>', "db.password"),
    ("Info.plist", "<key>ApiKey</key>\n\t<string>§</string>", "ApiKey"),
    ("main.tf", 'resource "db" "a" {\n  master_password   = "¶"\n}', "master_password"),
    ("vars.tf", 'variable "db_password" {\n  type = string\n  default = "¶"\n}', "db_password"),
    ("prod.tfvars", 'api_token = "§"\n', "api_token"),
    ("terraform.tfstate", '{"db_password": {\n "value": "¶"}}', "db_password"),
    ("terraform.tfstate.backup", '{"type": "random_password", "result": "§"}', "random_password"),
    ("Dockerfile", "ENV DB_PASSWORD ¶\n", "DB_PASSWORD"),
    ("Dockerfile.prod", "ARG A=1\nENV A=1 API_KEY=§ B=2\n", "API_KEY"),
    ("wp-config.php", "define( 'DB_PASSWORD', '¶' );", "DB_PASSWORD"),
    ("config/database.php", "'password' => env('DB_LOGIN', '¶'),", "password"),
    ("site/settings.py", "DATABASES = {'default': {'PASSWORD': '¶'}}", "PASSWORD"),
    ("secrets/db_password.txt", "¶\n", "db_password"),
    ("config/master.key", "§", "master.key"),
    (".vault_pass", "¶\n", "vault_pass"),
    ("app.yml", "api_keys:\n- §\n", "api_keys"),
    ("app.toml", 'api_keys = ["§"]\n', "api_keys"),
    ("app.yml", ":password: ¶\n", "password"),
    ("app.yml", "weather_key: §\n", "weather_key"),
    ("config/secrets.yml", "production:\n  secret_key_base: §\n", "secret_key_base"),
    ("config/database.yml.erb", "password: ¶\n", "password"),
    ("site.pubxml", "<UserPWD>¶</UserPWD>", "UserPWD"),
    ("site.xml", '<Password Value="¶"/>', "Password"),
    (".env", "EVENT_READ_PASSWORD=¶", "EVENT_READ_PASSWORD"),
    (".env", "SENDER_APIKEY=§", "SENDER_APIKEY"),
    ("pod.yaml", "- value: §\n  name: API_TOKEN\n", "API_TOKEN"),
    ("main.tf", "token = <<EOT\n§\nEOT\n", "token"),
    ("ci.yml", 'run: echo "¶" | docker login -u ci --password-stdin\n', None),
    ("Dockerfile", "RUN echo 'root:¶' | chpasswd\n", None),
    ("~/.zshrc", "export SERVICE_TOKEN=§\n", "SERVICE_TOKEN"),
    ("~/.config/fish/config.fish", "set -gx SERVICE_TOKEN §\n", "SERVICE_TOKEN"),
    ("~/.zsh_history", ": 1700000000:0;PGPASSWORD=¶ psql app\n", "PGPASSWORD"),
    ("~/.bash_history", "tool sync --password ¶ --force\n", "password"),
    ("~/.bash_history", "aws configure set aws_secret_access_key §\n", "aws_secret_access_key"),
    ("~/.bash_history", "java -Ddb.password=¶ -jar a.jar\n", "db.password"),
    ("~/.bash_history", "mysql -u root -p¶ app\n", None),
    ("~/.bash_history", "curl -sS \\\n  -u 'admin:¶' https://ci.example.test/job\n", None),
    ("~/.bash_history", "curl https://api.example.test/v1 -u §:\n", None),
    ("~/.bash_history", "sshpass -p '¶' ssh -p 2222 root@box\n", None),
    ("~/.bash_history", "docker login registry.example.test -u ci -p ¶\n", None),
    ("~/.bash_history", "redis-cli -h cache -a ¶ ping\n", None),
    ("~/.bash_history", "git clone https://§@git.example.test/a.git\n", None),
    (".env", "DATABASE_URL=postgresql+psycopg://app:¶@db:5432/app\n", "DATABASE_URL"),
    (".env", "CACHE=rediss://:¶@[::1]:6379\n", "CACHE"),
    (".env", "MONGO=mongodb://app:¶@a:27017,b:27017/app\n", "MONGO"),
    (".env", "REPO=https://§:x-oauth-basic@git.example.test/a\n", "REPO"),
    (".env", "MAIL=smtp://bot@example.test:¶@mail.example.test\n", "MAIL"),
    (".env", "DSN=app:¶@tcp(db:3306)/app\n", None),
    (".env", "DSN=jdbc:oracle:thin:app/¶@db:1521:app\n", None),
    (".env", 'DSN="host=db user=app password=¶ sslmode=require"\n', "password"),
]
IN_CODE = [
    ("a.sql", "CREATE USER a\n IDENTIFIED WITH sha256_password\n BY '¶';"),
    ("a.go", 'smtp.PlainAuth("", "bob", "¶", host)'),
    ("a.js", 'jwt.verify(token, "§")'),
    ("a.sh", "vault login §\n"),
    ("a.sh", "mc alias set s3 https://s3.corp.test bob §\n"),
    ("a.sh", "echo § | gh auth login --with-token\n"),
    ("a.sh", "twine upload -u bob -p ¶ dist/*\n"),
    ("a.sql", "SET PASSWORD FOR 'a'@'h' = '¶';"),
    ("a.py", 'client.setopt(pycurl.USERPWD, "bob:¶")'),
    ("a.py", 'get(url, cookies={"theme": "dark", "session": "§"})'),
    ("a.php", 'define ("DB_PASS",   "¶");'),
    ("a.py", 'if headers.get("X-Api-Key") != "§":'),
    ("a.sql", "CREATE USER IF NOT EXISTS hr IDENTIFIED BY ¶;"),
    ("notes.md", "The password is “¶”"),
    ("a.py", 'password = ("¶")'),
    ("a.py", 'password = base64.b64decode("§")'),
    ("notes.txt", "Password:\r\n¶\r\n"),
    ("notes.md", "My API key is §"),
    ("a.sh", "curl -u §:x-oauth-basic https://api.corp.test"),
    ("a.sql", "CREATE USER app IDENTIFIED BY ¶;"),
    ("a.sql", "ALTER USER 'app'@'%' IDENTIFIED WITH mysql_native_password BY '¶';"),
    ("a.sql", "create user app identified with 'caching_sha2_password' by \"¶\";"),
    ("a.php", "curl_setopt($ch, CURLOPT_PASSWORD, '¶');"),
    ("a.php", "[CURLOPT_USERPWD => 'bob:¶']"),
    ("a.php", "define( 'PASSWORD' , '¶' );"),
    ("a.bat", "PsExec.exe \\\\box -u admin -p ¶ cmd\n"),
    ("a.bat", "plink -ssh -pw ¶ root@box\n"),
    ("a.bat", "cmdkey /add:box /user:bob /pass:¶\n"),
    ("a.sh", "xfreerdp /v:box /u:bob /p:¶\n"),
    ("a.sh", "openssl pkcs12 -in a.p12 -passin pass:¶\n"),
    ("a.sh", "unzip -P ¶ a.zip\n"),
    ("a.sh", "7z x a.7z -p¶\n"),
    ("a.sh", "ipmitool -H box -U root -P ¶ power on\n"),
    ("a.sh", "http -a bob:¶ api.corp.test/v1\n"),
    ("a.ps1", 'if ($password -eq "¶") {'),
    ("a.js", 'if (req.body.password === "¶") {'),
    ("a.js", 'if (password !== "¶") {'),
    ("a.php", 'if ("¶" === $password) {'),
    ("a.php", 'if ($_POST["password"] == "¶") {'),
    ("a.java", 'if ("¶".equals(password)) {'),
    ("a.java", 'if (password.equals("¶")) {'),
    ("a.c", 'if (strcmp(password, "¶") == 0)'),
    ("a.py", "# the password is '¶'"),
    ("notes.txt", "Hi Bob, the password is '¶'.\n"),
    ("notes.txt", "The password for the VPN is ¶\n"),
    ("a.py", 'pswd = "¶"'),
    ("a.py", 'get(url, headers={"Cookie": "theme=dark; sessionid=§"})'),
    ("a.har", '{"name": "Cookie", "value": "a=1; app_session=§"}'),
    ("app.log", "Set-Cookie: PHPSESSID=§; path=/\n"),
    ("a.sh", "curl -b 'user_session=§' https://app.corp.test/\n"),
    ("notes.md", "```\n- name: DB_PASSWORD\n  value: ¶\n```\n"),
    ("app.log", "INFO login user=7 password=¶ key=cache:7\n"),
    ("a.jsonl", '{"token": null}\n{"token": "tok_7"}\n{"token": "§"}\n'),
    ("a.py", 'password = """¶"""'),
    ("a.js", "send('Bearer ' + '§')"),
    ("notes.md", "| Service | Password |\n|---|---|\n| VPN | `¶` |\n"),
    ("docs/ref/settings.txt", 'PASSWORD = "¶"\n'),
    ("app.json", '{"tokens": {"prod": "§"}}'),
    ("a.rs", 'const API_KEY: &\'static str = "§";'),
    ("a.rs", 'let password = String::from("¶");'),
    ("a.vb", 'Dim password As String = "¶"'),
    ("a.cpp", 'std::string api_key{"§"};'),
    ("a.jsx", '<Map apiKey={"§"} />'),
    ("a.js", 'jwt.sign(claims, "§")'),
    ("a.pl", 'DBI->connect("dbi:mysql:a", "app", "¶");'),
    ("a.py", 'ssh.connect(host, 22, "root", "¶")'),
    ("a.ps1", '$p = ConvertTo-SecureString -String "¶" -AsPlainText'),
    ("a.bat", "net use Z: \\\\nas\\a /user:bob ¶\n"),
    ("a.sh", "htpasswd -bc users bob ¶\n"),
    ("a.sh", "htpasswd -nb bob ¶ > users\n"),
    ("a.sh", "sqlplus -s app/¶@orders\n"),
    ("a.sh", "rabbitmqctl add_user app '¶'\n"),
    ("a.py", 'api_token = "§"'),
    ("a.py", 'password: str = "¶"'),
    ("a.py", "connect(host=host, passwd='¶')"),
    ("a.py", 'key = os.getenv("SERVICE_API_KEY", "§")'),
    ("a.py", 'os.environ.get("DB_PASSWORD", "¶")'),
    ("a.py", 'os.environ["DB_PASSWORD"] = "¶"'),
    ("a.py", 'CLIENT_SECRET = (\n    "§"\n)'),
    ("a.py", 'get(url, auth=("admin", "¶"))'),
    ("a.py", 'smtp.login(sender, "¶")'),
    ("a.py", 'get(url, headers={"Authorization": "Token §"})'),
    ("a.py", 'get("https://api.example.test/v1?q=1&api_key=§")'),
    ("a.py", "# token: §"),
    ("a.py", 'if password == "¶":'),
    ("a.js", 'const secret = process.env.JWT_SECRET || "¶";'),
    ("a.min.js", 'var a=1,b={accessToken:"§",c:2};'),
    ("a.ts", "const apiKey: string = `§`;"),
    ("a.go", 'password := "¶"'),
    ("a.go", 'var signingKey = []byte("§")'),
    ("a.rs", 'const API_KEY: &str = "§";'),
    ("a.java", 'dataSource.setPassword("¶");'),
    ("a.java", 'DriverManager.getConnection(url, "app", "¶");'),
    ("a.cs", 'var c = "Server=db;Database=app;Password=¶;";'),
    ("a.c", '#define WIFI_PASSWORD "¶"'),
    ("a.c", 'char password[] = "¶";'),
    ("a.py", 'Login(password=SecretStr("¶"))'),
    ("Makefile", "DB_PASS := ¶\n"),
    ("a.py", 'token = os.environ.get("TOKEN") or "§"'),
    ("a.py", 'api_key: str = Field(default="§")'),
    ("a.cs", 'public string ApiKey { get; set; } = "§";'),
    ("notes.md", "| API token | § |\n"),
    ("a.rb", "login(:password => '¶')"),
    ("a.php", "$db_pass = '¶';"),
    ("build.gradle", "    storePassword '¶'\n"),
    ("a.sql", "CREATE USER app IDENTIFIED BY '¶';"),
    ("a.sql", "CREATE ROLE app WITH LOGIN PASSWORD '¶';"),
    ("a.ipynb", '{"source": ["x = 1\\n", "password = \\"¶\\"\\n"]}'),
    ("a.ipynb", '{"source": "x = 1\\nAPI_KEY = \'§\'"}'),
    ("deploy.sh", 'curl -H "X-Api-Key: §" "$URL"\n'),
    ("deploy.sh", 'curl -H "Authorization: token §" "$URL"\n'),
    ("notes.md", "The admin password is ¶ until Friday.\n"),
    ("notes.md", "- **Password:** `¶`\n"),
    ("app.log", "GET /v1 Authorization: Bearer §\n"),
    ("node_modules/a/test/fixtures/.env", "API_KEY=§\n"),
    ("node_modules/a/config.json", '{"apiKey": "§"}'),
]
LABELS = "".join(f'"{name}": "Sla dit op",\n' for name in "abcdefgh")
HARMLESS = [
    ("services.yaml", "$cdnApiKey: '%env(default::CDN_API_KEY)%'\n"),
    ("Dockerfile", "ENV ENABLE_SSHD=${root_password:+true}\n"),
    ("main.tf", 'error_message = "Give `client_secret` or `identity_type`."\n'),
    ("compose.yml", "a: b  # or set SMTP_PASS directly in the file\n"),
    ("certbot.ini", f"api_key = {base64.b64encode(b'0' * 24).decode()}\n"),
    ("aln.json", LABELS + '"password": "Fjalekalimi:",\n'),
    ("ci.yml", 'run: echo "API key: ${API_KEY:0:8}..."\n'),
    ("locales/cs.json", LABELS + '"client_secret": "Tajn\\u00e9",\n'),
    ("nsswitch.conf", "passwd:   compat\n"),
    ("compose.yml", "volumes:\n  - web_htpasswd:/etc/web/htpasswd:ro\n"),
    ("regions.json", '{"en-PW": "en-pw"}'),
    ("links.json", '{"secret": "//www.shop.dev/search?q=1"}'),
    ("sources.toml", "minisign_key = 'RWQ{{alnum:53}}'\n"),
    ("i18n/nl.json", LABELS + '"done": "Wachtwoord bijgewerkt!",\n"SecretKey": "TitkosKulcs",\n'),
    ("lang/pl.json", LABELS + '"authToken": "Token autoryzacji konta",\n'),
    ("nscd.conf", "max-db-size passwd 33554432\n"),
    ("Dockerfile", "RUN gpg --recv-keys {{hex:40}}; \\\n"),
    ("config/routes.rb", "post 'password' => 'accounts#update'\n"),
    ("values.yaml", "passwordSecret: shop-db-login\nauthSecret: registry-auth\n"),
    ("a.yml", "auth_key: generateme\nsecret_key: you-will-never-guess\n"),
    ("a.cue", '"password": "\\#(password)",\n'),
    ("a.yml", 'description: Pass apiToken=example1 or password="yours" in the query.\n'),
    ("a.yml", "description: |\n  Fields:\n  apiToken: mandatory\n  password: obligatory\n"),
    ("a.yml", "description: \"Set apiToken: 'token' to sign in\"\n"),
    ("config/routes.rb", 'get "/login/new_password" => "login#new_password"\n'),
    ("config/routes.rb", 'post "/hooks/:secret" => "hooks#handle"\n'),
    ("values.yaml", "configFromSecret: shop-config\nenvSecret: shop-env\n"),
    ("values.yaml", "secret: kv/team/app\npassword: secret/data/db#password\n"),
    ("a.sh", 'DB_PASSWORD="$(</run/secrets/db)"\nA_PASSWORD=${B_PASSWORD:-${C}}\n'),
    (".env", "A_PASSWORD=$K8S_DB_PW_V2\nB_PASSWORD=%K8S_DB_PW%\nC_PASSWORD=${k8sDbPwdV2x}\n"),
    ("a.md", "Each row is identified by name1 and so on.\n"),
    ("a.jsonl", '{"sessionId": "{{uuid}}", "cookie": "_ga={{alnum:24}}; csrftoken=1"}'),
    (".env", "DB_HOST=localhost\nDB_PASSWORD=changeme\nWT_SESSION={{uuid}}\n"),
    ("config.toml", '[filters]\nAWS_SECRET_ACCESS_KEY = "exclude"\nGH_TOKEN = "include"\n'),
    ("log.yml", "password: redact\napi_key: mask\nsecret: hash\n"),
    ("pod.yaml", "checksum/secret: {{hex:64}}\n"),
    ("sealed.yaml", "encryptedData:\n  password: AgB{{base64:400}}\n"),
    ("composer.json", '{"acme/password": "dev-master"}'),
    ("vocab.json", '{"user": 11, "login": 340, "password": 21218, "name": 7, "a": 1}'),
    ("api.json", '{"Postman-Token": "{{uuid}}"}'),
    ("limits.yml", "change_password: 5/m/user\n"),
    ("app.yml", "passwords:\n  provider: users\n  min: 8\napi_keys:\nnext: {{alnum:32}}\n"),
    ("words.csv", "key,token,pass\n{{alnum:32}},COVID19,1200\n"),
    ("users.csv", "user,password\na,true\nb,$2b$10${{alnum:53}}\n"),
    ("a.md", "| Secret | Use |\n|---|---|\n| `NPM_TOKEN` | publish |\n"),
    ("a.md", "https://a.test/o/a.png?alt=media&token={{uuid}}\n"),
    ("a.rst", 'password1 = forms.CharField(label="Password")\npassword: InitVar[str]\n'),
    ("a.rst", "def login(user=None, password=None):\noracle://scott:tiger@orders/a\n"),
    ("a.py", '@sensitive_variables("password1", "password2")\nroles("admin", "level2user")\n'),
    ("a.sh", 'PASS=$((PASS+1))\nPASS="\\033[32mok"\nhtpasswd -c users bob\nsqlplus / as sysdba\n'),
    ("Dockerfile", "RUN adduser --disabled-password app1\n"),
    (".env", "DB_PASSWORD=\nDB_HOST=db.internal\n"),
    (".env", "DB_PASSWORD= # set this\nAPI_KEY=''\n"),
    (".env", "TOKEN=${GH_TOKEN}\nSECRET=$OTHER\nPASSWORD=$(pass show db)\nKEY=${K:?missing}\n"),
    (".env", "API_TOKEN=YOUR_TOKEN_HERE\nAPI_KEY=<api key>\nSECRET=changeme\nPASS=xxxxxxxx\n"),
    (".env", "AWS_SECRET_ACCESS_KEY=wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY\n"),
    (".env", "TOKEN_FILE=/run/secrets/a\nPRIVATE_KEY=./keys/a.pem\nTOKEN_URL=https://a.test/t\n"),
    (".env", "STRIPE_KEY=pk_live_{{alnum:24}}\nCAPTCHA_SITE_KEY={{alnum:40}}\n"),
    (".env", "VITE_FIREBASE_API_KEY=AIza{{alnum:35}}\nPUBLIC_KEY={{base64:43}}=\n"),
    (".env", "API_KEY=op://dev/app/key\nMAX_TOKENS=4096\nPASSWORD_MIN_LENGTH=12\nUSE_TOKEN=true\n"),
    (".env.example", "DB_PASSWORD=password\nSECRET_KEY=my-secret-key\nURL=mysql://root:root@db\n"),
    ("app.yml", "password: ENC[AES256_GCM,data:{{base64:20}},type:str]\n"),
    ("app.yml", "password: !vault |\n  $ANSIBLE_VAULT;1.1\n  {{hex:80}}\ntoken: *shared\n"),
    ("app.yml", "password: '$2b$12${{alnum:53}}'\npassword_hash: {{hex:64}}\n"),
    ("app.yml", 'password: "{{ vault_password }}"\nsecret: <%= ENV["SECRET"] %>\n'),
    ("app.yml", "existingSecret: db-login\nsecretName: tls\nsecret:\n  name: app\npassword:\n"),
    ("app.yml", "cacheKey: {{hex:32}}\nnextPageToken: {{alnum:40}}\nkey: user-name\n"),
    ("pod.yaml", "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n"),
    ("pod.yaml", "secretKeyRef:\n  secretKey: password\n  passwordKey: admin-password\n"),
    ("ci.yml", "permissions:\n  id-token: write\nsecrets: inherit\ntoken: ${{ secrets.T }}\n"),
    ("openapi.yaml", "password:\n  type: string\n  description: The password of the user\n"),
    ("locales/fi.yml", "password: Tunnussana\nsecret: salainen\n"),
    ("labels.json", '{"password": "Password", "forgotPassword": "Forgot your password?"}'),
    ("labels.json", '{"password": "Mot de passe", "newPassword": "新しいパスワード"}'),
    ("package.json", '{"js-tokens": "^4.0.0", "generate-password": "1.7.1", "secret": "*"}'),
    ("package-lock.json", '{"jsonwebtoken": {"integrity": "sha512-{{base64:86}}=="}}'),
    ("main.tf", "password = var.db_password\nsecret = random_password.db.result\n"),
    ("app.csproj", '<Reference Include="A, PublicKeyToken={{hex:16}}" />'),
    ("pom.xml", "<password>${env.PASSWORD}</password><password/>\n<a>text</a>"),
    ("nginx.conf", "proxy_pass http://app;\nfastcgi_pass php:9000;\nauth_basic off;\n"),
    ("nsswitch.conf", "passwd:         files systemd\n"),
    ("Dockerfile", "ARG NPM_TOKEN\nENV GPG_KEY {{HEX:40}}\nRUN --mount=type=secret,id=npm a\n"),
    ("~/.bash_history", "mysql -u root -p app\ndocker login -u ci --password-stdin\npasswd bob\n"),
    ("~/.bash_history", 'curl -u "$USER:$TOKEN" https://a.test\ncat token.txt\nssh -p 22 a\n'),
    ("a.py", 'password = request.form["password"]\nconnect(password=password, token=token2)\n'),
    ("a.py", 'PASSWORD_FIELD = "user_password"\nTOKEN = "ACCESS_TOKEN"\nkey = "sha256_digest"\n'),
    ("a.py", 'url = f"postgres://{user}:{password}@{host}"\nq = "password=" + p + "&a=1"\n'),
    ("a.py", 'getpass("Password: ")\nfields = ("password", "password2")\nget_secret("db/prod1")\n'),
    (
        "a.js",
        'a = {password: "current-password", token: "PunctuatorToken", key: "toISO8601String"}',
    ),
    ("a.js", 'type = hidden ? "password" : "search";'),
    ("a.html", '<input type="password" name="password" value=""><b id="password">Login</b>'),
    ("README.md", "Use postgres://user:password@localhost/app with Basic authentication.\n"),
    ("README.md", "Authorization: Bearer <token>\nPassword: required\nA token is generated.\n"),
    ("README.md", "https://cdn.example.test:8443/npm/a@1.2.3 and ssh://git@github.com/a\n"),
    (".env", "SENTRY_DSN=https://{{hex:32}}@o1.ingest.sentry.io/2\n"),
    (".eslintrc", '{\n  "password": null,\n  "secret": false,\n  "token": {\n'),
    ("commit.txt", "{{hex:40}}\n"),
    ("package.json", '{"scripts": {"secret": "secretlint"}, "a-password": "github:a/b#v1"}'),
    ("Dockerfile", "RUN adduser --disabled-password app\nRUN build --secret id=npm,src=.npmrc\n"),
    ("app.yml", "private_key: id_rsa\ndb_password: vault_db_password\n"),
    ("config/routes.js", "'PATCH /users/:id/password': 'users/update-password',\n"),
    ("api.yml", "export: /export?authToken=:token\n"),
    ("ci.yml", "run: |\n  jq -n '{\n    DB_PASSWORD: $pg_pwd,\n  }'\n"),
    ("a.bicep", "value: 'Endpoint=sb://a/;SharedAccessKey=${listKeys('a', b).primaryKey}'\n"),
    ("a.yml", '"/?a=1&X-Amz-Credential={{hex:32}}%2F20240625%2Fauto%2Fs3%2Faws4_request&b=1"'),
    ("Dockerfile", 'RUN sed -i "s@http://old.corp.test@https://new.corp.test@g" sources.list\n'),
    ("lock.yml", "rev: {{hex:40}}\nuses: actions/create-token@{{hex:40}}\n"),
]


@pytest.mark.parametrize(("path", "template", "name"), IN_SETTINGS)
def test_secret_in_settings_is_sure(path, template, name):
    value, found = planted(path, template)
    assert {(each.secret, each.evidence) for each in found} == {(value, Evidence.NAME)}
    assert name in {each.variable for each in found}


@pytest.mark.parametrize(("path", "template"), IN_CODE)
def test_secret_in_code_or_prose_is_a_guess(path, template):
    value, found = planted(path, template)
    assert {(each.secret, each.evidence) for each in found} == {(value, Evidence.GUESS)}


@pytest.mark.parametrize(("path", "template"), HARMLESS)
def test_harmless_text_is_quiet(path, template):
    assert sightings(path, Mint(template)(template)) == []


@pytest.mark.parametrize(
    "password",
    ["postgres", "admin", "123456", "password", "$uper!1", "a#b;c", "correct horse battery staple"],
)
def test_weak_password_in_settings_is_a_password(password):
    for path, line in [(".env", f"DB_PASSWORD={password}"), ("a.yml", f"password: {password}")]:
        assert [found.secret for found in sightings(path, line)] == [password]


@pytest.mark.parametrize(
    ("path", "line"),
    [("a.yml", "password: '{}'\n"), (".env", "DB_PASSWORD='{}'\n"), ("a.py", "password = '{}'\n")],
)
@settings(max_examples=1, derandomize=True, deadline=None)
@given(seed=strategies.integers())
def test_generated_passwords_are_not_taken_for_syntax(path, line, seed):
    chance = random.Random(seed)
    alphabet = string.ascii_letters + string.digits + string.punctuation.replace("'", "")
    passwords = {"".join(chance.choices(alphabet, k=chance.randint(16, 32))) for _ in range(2000)}
    found = sightings(path, "".join(map(line.format, sorted(passwords))))
    assert passwords - {each.secret for each in found} == set()


@pytest.mark.parametrize(
    "form",
    [
        *("%{}%", "<{}>", "{{{}}}", "${}", "@{}@", "#{}#", "^{}$"),
        *("{}-here", "fake!{}", "example#{}", "];{}...(^"),
    ],
)
def test_strong_value_may_look_like_syntax_or_hold_a_placeholder_word(form):
    password = form.format("Xk29" + "fLq0" + "aZ7b")
    assert [each.secret for each in sightings("a.yml", f"password: '{password}'")] == [password]


@pytest.mark.parametrize("template", sorted({each[1] for each in IN_SETTINGS + IN_CODE}))
def test_the_first_pass_for_prose_loses_nothing(template, monkeypatch):
    """Against reading every name in full."""
    value, found = planted("app.log", template)
    further = passes.further
    monkeypatch.setattr(passes, "further", lambda _kind: further("settings"))
    monkeypatch.setattr(fields, "is_empty_field", lambda *_: False)
    in_full = planted("app.log", template)[1]
    assert any(each.secret == value for each in found) >= any(e.secret == value for e in in_full)


@pytest.mark.parametrize("template", sorted({each[1] for each in IN_SETTINGS + IN_CODE}))
def test_copies_with_a_placeholder_hide_no_key_after_them(template):
    def filled(value):
        return f"{'#' * 80}\n{re.sub('[§¶]', value, template)}\n{'#' * 80}\n"

    mint = Mint(template)
    values = [mint(form) for form in ("{{alnum:32}}", "q!{{alnum:20}}", "Tr0ub!{{letters:4}}")]
    placeholders = ("changeme", "<your key>", "${VALUE}")
    for path, value, placeholder in itertools.product(("app.log", "a.py"), values, placeholders):
        alone = {found.secret for found in sightings(path, filled(value))}
        after = {each.secret for each in sightings(path, filled(placeholder) * 10 + filled(value))}
        assert (value in after) >= (value in alone), (path, placeholder)


@pytest.mark.parametrize(
    "value", [":sunshine", "shop/gravel-fiddle", "$hop2024,", "${Xk29(fLq0aZ7b"]
)
def test_a_password_may_come_near_a_symbol_a_route_or_a_variable(value):
    assert [found.secret for found in sightings(".env", f"DB_PASSWORD='{value}'\n")] == [value]


@pytest.mark.parametrize(
    ("path", "evidence"),
    [
        ("config/initializers/mail.rb", Evidence.NAME),
        ("spec/initializers/mail_spec.rb", Evidence.GUESS),
        ("app.hjson", Evidence.NAME),
        ("pillar/db.sls", Evidence.NAME),
        ("app.libsonnet", Evidence.NAME),
    ],
)
def test_settings_are_known_by_the_name_of_their_file(path, evidence):
    found = sightings(path, Mint(path)('password: "{{alnum:20}}"\n'))
    assert [each.evidence for each in found] == [evidence]


def test_a_password_of_words_is_no_label_in_real_settings():
    [found] = sightings("a.json", LABELS + '"password": "PurpleMonkeyDishwasher"')
    assert found.evidence is Evidence.NAME


def test_a_dockerfile_may_give_several_words_with_no_operator():
    assert len(sightings("Dockerfile", "ENV DB_PASSWORD gravel monsoon fiddle\n")) == 1


def test_quoted_value_runs_over_lines():
    value = Mint(1)("{{base64:64}}\n{{base64:64}}")
    [found] = sightings(".env", f'SIGNING_KEY="{value}"\nA=1\n')
    assert found.secret == value


@pytest.mark.parametrize(
    ("path", "template", "login"),
    [
        (".env", "DB_HOST=db.test\nDB_USER=app\nDB_PASSWORD=¶\nMAIL_HOST=mx\n", "db.test app"),
        (".env", "HOST=0.0.0.0\nMAIL_USER=bot\nDB_PASSWORD=¶\n", "None None"),
        ("a.yml", "a:\n  host: one\nb:\n  password: ¶\n  user: app\nc:\n  host: two\n", "None app"),
        ("a.yml", "- host: one\n  user: a\n- host: two\n  password: ¶\n- user: c\n", "two None"),
        ("a.ini", "[a]\nhost=one\n[b]\nhost=two:5432\npassword=¶\n", "two None"),
        ("a.json", '[{"host":"one"},{"host":"db.test","user":"al","password":"¶"}]', "db.test al"),
        ("a.json", '{"a": "Server=tcp:db.test,1433;User Id=sa;Password=¶"}', "db.test sa"),
        ("a.py", 'connect(host=settings.host, user=name, password="¶")', "None None"),
        ("a.csv", "url,username,password\nhttps://db.test/in,app,¶\n", "db.test app"),
        ("a.csv", "password,username\n¶,rest-of-it\n", "None None"),
        ("a.txt", "postgres://app:¶@db.test:5432/app", "db.test app"),
        ("a.sh", "mysql -h db.test -u app -p¶", "db.test app"),
    ],
)
def test_host_and_user_are_given_only_when_certain(path, template, login):
    assert {f"{found.host} {found.principal}" for found in planted(path, template)[1]} == {login}


@pytest.mark.parametrize("password", ["Pa@ssW0RD", "Pa/ssW0RD", "Pa@ssW0RD/x", "Pa@ss@W0RD"])
def test_ambiguous_url_shows_no_host_or_user(password):
    [found] = sightings(".env", f"URL=postgres://bob:{password}@db.test/app")
    assert (found.service, found.secret) == ("postgres", password)
    assert (found.host, found.principal) == (None, None)


@pytest.mark.parametrize("password", ["Pa9@ss?W0RD", "Pa9@ss;W0RD", "Pa9@ss/W=RD"])
def test_no_piece_of_a_password_is_taken_for_the_host(password):
    [found] = sightings(".env", f"URL=postgres://bob:{password}@db.test/app")
    assert (found.host, found.principal) == (None, None)


def test_a_short_user_is_a_token_if_the_password_says_so():
    token = Mint(1)("{{alnum:14}}")
    [found] = sightings("a.sh", f"git clone https://{token}:x-oauth-basic@git.corp.test/a")
    assert (found.secret, found.kind, found.principal) == (token, "token", None)


def test_aws_pair_in_a_url_is_one_key():
    pair = ":".join(Mint(1).aws())
    assert [found.secret for found in sightings("a.py", f'"s3n://{pair}@bucket/a"')] == [pair]


def test_url_password_is_percent_decoded():
    [found] = sightings(".env", "URL=postgres://bob:Pa%40ss9x@db.test/app")
    assert (found.secret, found.host) == ("Pa@ss9x", "db.test")


def test_basic_header_gives_user_and_password():
    password = Mint(1).password()
    header = "Authorization: Basic " + base64.b64encode(f"bob:{password}".encode()).decode()
    assert {(each.principal, each.secret) for each in sightings("a.yml", header)} == {
        ("bob", password)
    }


@pytest.mark.parametrize("as_json", [False, True])
def test_kubernetes_secret_is_decoded(as_json):
    mint = Mint(1)
    secrets = {"password": "hunter2", "stripe": mint("{{alnum:30}}")}
    entries = {**secrets, "username": "admin", "api-key": "changeme"}
    data = {name: base64.b64encode(value.encode()).decode() for name, value in entries.items()}
    lines = "".join(f"  {name}: {value}\n" for name, value in data.items())
    if as_json:
        found = sightings("a.json", json.dumps({"data": data, "kind": "Secret"}, indent=2))
    else:
        found = sightings("a.yaml", f"kind: Secret\ndata:\n{lines}")
    assert {each.variable: each.secret for each in found} == secrets


@pytest.mark.parametrize(
    "setting",
    [
        "PWD=/home/dev",
        "OLDPWD=/tmp",
        "SSH_AUTH_SOCK=/tmp/ssh-{{alnum:10}}/agent.1",
        "XAUTHORITY=/run/user/1000/.mutter-Xwaylandauth.{{upper:6}}",
        "GPG_KEY={{HEX:40}}",
        "AWS_WEB_IDENTITY_TOKEN_FILE=/var/run/token",
        "AWS_ACCESS_KEY_ID=AKIA{{base32:16}}",
        "AWS_ACCESS_KEY=AKIA{{base32:16}}",
        "GOOGLE_APPLICATION_CREDENTIALS=sa.json",
        "STARSHIP_SESSION_KEY={{digits:16}}",
        "TOKENIZERS_PARALLELISM=false",
        "GIT_ASKPASS=/usr/bin/askpass",
        "GIT_CONFIG_KEY_0=credential.helper",
        "PASSWORD_STORE_DIR=/home/dev/.pass",
        "PYTHON_KEYRING_BACKEND=keyring.backends.null.Keyring",
        "KEYTIMEOUT=1",
        "PASSWORD_HASHER=argon2",
        "FIREBASE_API_KEY=AIza{{alnum:35}}",
    ],
)
def test_ordinary_variable_is_no_key(setting):
    assert judge_variable(*Mint(setting)(setting).split("=", 1)) is None


@pytest.mark.parametrize(
    ("name", "template", "service"),
    [
        ("PGPASSWORD", "postgres", "postgres"),
        ("MYSQL_PWD", "hunter2", "mysql"),
        ("CLOUDFLARE_API_TOKEN", "{{base64url:40}}", "cloudflare"),
        ("DB_PASSWORD_REPORTS", "summer2024", "unknown"),
        ("ACME_KEY", "q7Xw2Zk9Vb4", "unknown"),
        ("ACME_BASIC_AUTH", "admin:hunter2", "unknown"),
        ("MNEMONIC", "oak pen cup red fox map sun toy jar web ice gym", "unknown"),
        ("ACME_KEY", "{{hex:32}}", "unknown"),
        ("ACME_SECRET", "/{{base64:39}}", "unknown"),
    ],
)
def test_secret_variable_is_sure(name, template, service):
    found = judge_variable(name, Mint(name)(template))
    assert (found.service, found.variable, found.evidence) == (service, name, Evidence.NAME)


@pytest.mark.parametrize("alphabet", ["alnum", "hex", "lower", "upper", "base64", "base64url"])
def test_generated_values_are_not_taken_for_words(alphabet):
    mint = Mint(alphabet)
    values = [mint(f"{{{{{alphabet}:32}}}}") for _ in range(1000)]
    for path, line in [(".env", "ACME_KEY={}\n"), ("a.py", 'auth_token = "{}"\n')]:
        found = sightings(path, "".join(map(line.format, values)))
        assert len(set(values) - {each.secret for each in found}) <= 2
