# Cloud providers, and the tools that drive them. AWS access keys are in core.yaml.
# A leading (?!...) turns away words and identifiers, which a random body never spells.

# The body is base64 of the IAM user's name, which the console starts with BedrockAPIKey-.
aws-bedrock-api-key:
  service: aws
  kind: Bedrock API key
  signs: no-cloud-identity
  anchor: ABSK
  pattern: '(?<![+/])ABSK(?:QmVkcm9ja0FQSUtleS[0-9A-Za-z+/]{60,300}|[0-9A-Za-z+/]{100,300}=)={0,2}'
  unverified: true
  matches: |
    ABSK<<base64 BedrockAPIKey-{{lower:4}}-at-{{digits:12}}:<<base64 {{bytes:44}}>>>>
    ABSK{{base64:126}}==
  ignores: |
    ABSK{{base64:20}}
    {{base64:20}}/ABSK{{base64:127}}=

aws-bedrock-short-term-key:
  service: aws
  kind: short-term Bedrock API key
  signs: no-cloud-identity
  anchor: bedrock-api-key-
  pattern: 'bedrock-api-key-[0-9A-Za-z+/]{100,7000}={0,2}'
  rotates: true
  source: https://github.com/aws/aws-bedrock-token-generator-python/blob/HEAD/README.md
  matches: |
    bedrock-api-key-<<base64 bedrock.amazonaws.com/?Action=CallWithBearerToken&X-Amz-Security-Token={{alnum:600}}&X-Amz-Signature={{hex:64}}&Version=1>>
  ignores: |
    bedrock-api-key-YmVkcm9jay5hbWF6b25hd3MuY29t
    bedrock-api-key-from-the-console

gcp-api-key:
  service: gcp
  kind: API key
  signs: no-cloud-identity
  anchor: AIza
  pattern: '(?<!\+)AIza[\w-]{35}(?![\w+-])'
  reveal: google
  source: https://github.com/firebase/firebase-tools/blob/HEAD/scripts/agent-evals/templates/crashlytics-android/app/google-services.json
  matches: |
    AIzaSy{{base64url:33}}
    GEMINI_API_KEY=[[AIzaSy{{alnum:33}}]]
  ignores: |
    AIzaSy{{alnum:20}}
    {{base64:20}}+AIza{{alnum:35}}+{{base64:20}}

gcp-bound-api-key:
  service: gcp
  kind: API key bound to a service account
  anchor: AQ.Ab8
  pattern: 'AQ\.Ab8[\w-]{40,120}'
  unverified: true
  matches: |
    AQ.Ab8RN6{{base64url:44}}
  ignores: |
    AQ.Ab8{{alnum:8}}

gcp-access-token:
  service: gcp
  kind: OAuth access token
  anchor: ya29.
  pattern: 'ya29\.(?:[0-9a-z]\.)?(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{40,2048}(?:\.[\w-]{20,2048})?'
  rotates: true
  source: https://github.com/firebase/firebase-tools/blob/HEAD/src/emulator/auth/server.ts
  matches: |
    ya29.a0{{base64url:200}}
    ya29.c.{{base64url:900}}
    ya29.1.AADt{{alnum:60}}
  ignores: |
    ya29.name-of-the-token-in-the-settings-of-the-team

gcp-refresh-token:
  service: gcp
  kind: OAuth refresh token
  anchor: '1//0'
  pattern: '(?<![+/])1//0[\w-]{40,500}(?![\w+/=-])'
  unverified: true
  matches: |
    1//0{{base64url:99}}
  ignores: |
    n = 1//0
    {{base64:20}}+1//0{{alnum:60}}/{{base64:20}}

gcp-oauth-client-secret:
  service: gcp
  kind: OAuth client secret
  signs: no-cloud-identity
  anchor: GOCSPX-
  pattern: 'GOCSPX-(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{24,40}'
  source: https://github.com/google-gemini/gemini-cli/blob/HEAD/packages/core/src/code_assist/oauth2.ts
  matches: |
    GOCSPX-{{base64url:28}}
  ignores: |
    GOCSPX-your-client-secret-goes-here

gcp-hmac-key:
  service: gcp
  kind: storage HMAC key
  anchor: GOOG
  gate: 'GOOG[0-9A-Z]{12}'
  pattern: 'GOOG(?:1|(?=[A-Z]{0,56}[0-9])[0-9A-Z])[0-9A-Z]{56}'
  reveal: key_pair
  source: https://documentation.s3ns.fr/storage/docs/authentication/hmackeys
  matches: |
    GOOG1E{{base32:55}}
    GOOGT2{{base32:55}}
  ignores: |
    GOOG1E{{base32:12}}

# A device's registration token has the same second half, and is no key.
firebase-server-key:
  service: firebase
  kind: messaging server key
  anchor: ':APA91b'
  lead: 11
  pattern: 'AAAA[\w-]{7}:APA91b[\w-]{130,180}'
  unverified: true
  matches: |
    AAAA{{base64url:7}}:APA91b{{base64url:134}}
  ignores: |
    {{alnum:22}}:APA91b{{base64url:134}}

azure-client-secret:
  service: azure
  kind: application client secret
  anchor: '7Q~ 8Q~'
  lead: 3
  pattern: '[\w~.-]{3}[78]Q~[\w~.-]{31,34}(?![\w~-])'
  unverified: true
  matches: |
    {{alnum:3}}8Q~{{base64url:16}}~.{{alnum:16}}
    {{alnum:3}}7Q~{{alnum:31}}
  ignores: |
    {{alnum:3}}8Q~{{alnum:12}}

# The layout that Azure's newer keys share: AI services, Maps, App Configuration and others.
azure-service-key:
  service: azure
  kind: service key
  anchor: JQQJ9
  lead: 52
  pattern: '[0-9A-Za-z]{52}JQQJ9[9DH][0-9A-Za-z]{18}(?!AZDO)[0-9A-Za-z]{8}(?:[0-9A-Za-z]{2}==)?'
  unverified: true
  matches: |
    {{alnum:52}}JQQJ99BA{{alnum:16}}ACOG{{alnum:4}}
    {{alnum:52}}JQQJ99BA{{alnum:26}}==
  ignores: |
    {{alnum:20}}JQQJ99BA{{alnum:24}}

# Keys of 2021 and later carry a four-character mark of their service before the checksum.
azure-storage-key:
  service: azure
  kind: storage account key
  anchor: '+ASt'
  lead: 76
  pattern: '(?<![+/])[0-9A-Za-z+/]{76}\+ASt[0-9A-Za-z+/]{6}=='
  signs: full-storage-account
  unverified: true
  matches: |
    {{base64:76}}+ASt{{base64:5}}A==
  ignores: |
    {{base64:12}}+ASt{{base64:5}}A==

azure-batch-key:
  service: azure
  kind: batch account key
  anchor: '+ABa'
  lead: 76
  pattern: '(?<![+/])[0-9A-Za-z+/]{76}\+ABa[0-9A-Za-z+/]{6}=='
  unverified: true
  matches: |
    {{base64:76}}+ABa{{base64:5}}A==
  ignores: |
    {{base64:12}}+ABa{{base64:5}}A==

azure-ml-key:
  service: azure
  kind: machine learning web service key
  anchor: '+AMC'
  lead: 76
  pattern: '(?<![+/])[0-9A-Za-z+/]{76}\+AMC[0-9A-Za-z+/]{6}=='
  unverified: true
  matches: |
    {{base64:76}}+AMC{{base64:5}}A==
  ignores: |
    {{base64:12}}+AMC{{base64:5}}A==

azure-api-management-key:
  service: azure
  kind: API management key
  anchor: APIM
  lead: 76
  pattern: '(?<![+/])[0-9A-Za-z+/]{76}APIM[0-9A-Za-z+/]{6}=='
  unverified: true
  matches: |
    {{base64:76}}APIM{{base64:5}}A==
  ignores: |
    {{base64:12}}APIM{{base64:5}}A==

azure-service-bus-key:
  service: azure
  kind: service bus key
  anchor: '+ASb'
  lead: 33
  pattern: '(?<![+/])[0-9A-Za-z+/]{33}\+ASb[A-P][0-9A-Za-z+/]{5}='
  unverified: true
  matches: |
    {{base64:33}}+ASbB{{base64:5}}=
  ignores: |
    {{base64:12}}+ASbB{{base64:5}}=

azure-event-hubs-key:
  service: azure
  kind: event hubs key
  anchor: '+AEh'
  lead: 33
  pattern: '(?<![+/])[0-9A-Za-z+/]{33}\+AEh[A-P][0-9A-Za-z+/]{5}='
  unverified: true
  matches: |
    {{base64:33}}+AEhB{{base64:5}}=
  ignores: |
    {{base64:12}}+AEhB{{base64:5}}=

azure-relay-key:
  service: azure
  kind: relay key
  anchor: '+ARm'
  lead: 33
  pattern: '(?<![+/])[0-9A-Za-z+/]{33}\+ARm[A-P][0-9A-Za-z+/]{5}='
  unverified: true
  matches: |
    {{base64:33}}+ARmB{{base64:5}}=
  ignores: |
    {{base64:12}}+ARmB{{base64:5}}=

azure-event-grid-key:
  service: azure
  kind: event grid key
  anchor: AZEG
  lead: 33
  pattern: '(?<![+/])[0-9A-Za-z+/]{33}AZEG[A-P][0-9A-Za-z+/]{5}='
  unverified: true
  matches: |
    {{base64:33}}AZEGB{{base64:5}}=
  ignores: |
    {{base64:12}}AZEGB{{base64:5}}=

azure-iot-key:
  service: azure
  kind: IoT key
  anchor: AIoT
  lead: 33
  pattern: '(?<![+/])[0-9A-Za-z+/]{33}AIoT[A-P][0-9A-Za-z+/]{5}='
  unverified: true
  matches: |
    {{base64:33}}AIoTB{{base64:5}}=
  ignores: |
    {{base64:12}}AIoTB{{base64:5}}=

azure-search-key:
  service: azure
  kind: search service key
  anchor: AzSe
  lead: 42
  pattern: '(?<![+/])[0-9A-Za-z+/]{42}AzSe[A-D][0-9A-Za-z+/]{5}(?![+/])'
  unverified: true
  matches: |
    {{base64:42}}AzSeC{{base64:5}}
  ignores: |
    {{base64:12}}AzSeC{{base64:5}}

azure-functions-key:
  service: azure
  kind: functions key
  anchor: AzFu
  lead: 44
  pattern: '[\w-]{44}AzFu[\w-]{6}(?:==|%3[Dd]%3[Dd])'
  source: https://github.com/Azure/azure-functions-host/blob/HEAD/src/WebJobs.Script.WebHost/Security/SecretGenerator.cs
  matches: |
    {{base64url:44}}AzFu{{base64url:5}}Q==
    /api/run?code=[[{{base64url:44}}AzFu{{base64url:5}}Q%3D%3D]]
  ignores: |
    getAzFunctionApp

# Older storage and Cosmos DB keys have no mark. The emulators' fixed keys are left out.
azure-account-key:
  service: azure
  kind: account key
  anchor: AccountKey=
  lead: 37
  pattern: '(?:AccountName=(?P<account>[0-9a-z]{3,24});)?AccountKey=(?!Eby8vdM02xNO|C2y6yDjf5/R)(?P<secret>[0-9A-Za-z+/]{86}[0-9A-Za-z+/=]{2})'
  signs: full-account
  source: https://github.com/Azure/Azurite/blob/HEAD/README.md
  matches: |
    AccountName=media;AccountKey=[[{{base64:86}}==]];EndpointSuffix=core.windows.net
    AccountKey=[[{{base64:86}}==]]
  ignores: |
    AccountName=devstoreaccount1;AccountKey=Eby8vdM02xNO{{base64:74}}==
    AccountKey=C2y6yDjf5/R{{base64:75}}==
    AccountKey=${STORAGE_KEY}

azure-shared-access-key:
  service: azure
  kind: shared access key
  anchor: SharedAccessKey=
  pattern: 'SharedAccessKey=(?P<secret>[0-9A-Za-z+/]{43}=|[0-9A-Za-z+/]{86}==|[0-9A-Za-z+/]{22}==)'
  unverified: true
  matches: |
    SharedAccessKeyName=send;SharedAccessKey=[[{{base64:43}}=]]
  ignores: |
    SharedAccessKey=SAS_KEY_VALUE;UseDevelopmentEmulator=true

# The signature that is left out is an example in the AWS SDKs' documentation.
azure-shared-access-signature:
  service: azure
  kind: shared access signature
  anchor: sv=20 sig=
  pattern: '(?:sv=20\d\d-\d\d-\d\d[^\s"''<>]{0,800}?(?:[&;]|\\u0026)|(?=[^\s"''<>]{0,800}sv=20\d\d-))sig=(?!aBBKDWQvyu)(?P<secret>(?:[0-9A-Za-z+/]|%2[BFbf]){43}(?:=|%3[Dd]))'
  reveal: azure_signature
  source: https://github.com/Azure/Azurite/blob/HEAD/tests/blob/sas.test.ts
  matches: |
    ?sv=2022-11-02&sp=rwd&se=2099-01-01T00:00:00Z&sig=[[{{alnum:20}}%2B{{alnum:22}}%3D]]
    ?se=2099-01-01&sig=[[{{base64:43}}=]]&sp=r&sv=2022-11-02
  ignores: |
    ?sig={{alnum:43}}%3D
    ?sv=2022-11-02&sig=REDACTED

alibaba-access-key:
  service: alibaba
  kind: access key
  anchor: LTAI
  pattern: '(?<![+/])LTAI(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{12,22}(?![+/=])'
  reveal: key_pair
  source: https://github.com/aliyun/aliyun-cli/blob/HEAD/openapi/cli_dry_run_test.go
  matches: |
    LTAI5t{{alnum:18}}
    LTAI{{alnum:11}}7
  ignores: |
    LTAI{{alnum:6}}

tencent-access-key:
  service: tencent
  kind: access key
  anchor: AKID
  pattern: '(?<![+/])AKID(?![A-Za-z][a-z]{0,40}(?:[A-Z][a-z]{2,20}){0,15}\b)[0-9A-Za-z]{32}(?![+/=])'
  reveal: key_pair
  unverified: true
  matches: |
    AKID{{alnum:32}}
  ignores: |
    AKID{{alnum:12}}

scaleway-access-key:
  service: scaleway
  kind: access key
  anchor: SCW
  pattern: 'SCW[0-9A-Z]{17}'
  reveal: key_pair
  source: https://github.com/scaleway/scaleway-sdk-go/blob/HEAD/scw/client_option.go
  matches: |
    SCW{{upper:17}}
  ignores: |
    SCW_DEFAULT_PROJECT_ID

digitalocean-access-token:
  service: digitalocean
  kind: personal access token
  anchor: dop_v1_
  pattern: 'dop_v1_[0-9a-f]{64}'
  source: https://github.com/digitalocean/openapi/blob/HEAD/specification/DigitalOcean-public.v2.yaml
  matches: |
    dop_v1_{{hex:64}}
  ignores: |
    dop_v1_{{alnum:8}}

digitalocean-oauth-token:
  service: digitalocean
  kind: OAuth access token
  anchor: doo_v1_
  pattern: 'doo_v1_[0-9a-f]{64}'
  source: https://github.com/digitalocean/openapi/blob/HEAD/specification/DigitalOcean-public.v2.yaml
  matches: |
    doo_v1_{{hex:64}}
  ignores: |
    doo_v1_{{alnum:8}}

digitalocean-refresh-token:
  service: digitalocean
  kind: OAuth refresh token
  anchor: dor_v1_
  pattern: 'dor_v1_[0-9a-f]{64}'
  source: https://github.com/digitalocean/openapi/blob/HEAD/specification/DigitalOcean-public.v2.yaml
  matches: |
    dor_v1_{{hex:64}}
  ignores: |
    dor_v1_{{alnum:8}}

upcloud-api-token:
  service: upcloud
  kind: API token
  anchor: ucat_
  pattern: 'ucat_[0-9A-Z]{26}'
  unverified: true
  matches: |
    ucat_01{{upper:24}}
  ignores: |
    ucat_{{alnum:8}}

yandex-api-key:
  service: yandex-cloud
  kind: API key
  anchor: AQVN
  pattern: '(?<![+/])AQVN[\w-]{35,38}(?![\w+/=-])'
  unverified: true
  matches: |
    AQVN{{base64url:36}}
  ignores: |
    AQVN{{alnum:12}}

yandex-iam-token:
  service: yandex-cloud
  kind: IAM token
  anchor: t1.
  pattern: 't1\.[\w-]{20,1000}={0,2}\.[\w-]{86}={0,2}'
  rotates: true
  source: https://github.com/yandex-cloud/docs/blob/HEAD/en/iam/concepts/authorization/iam-token.md
  gate: 't1\.[\w-]{20}'
  matches: |
    t1.9{{base64url:150}}.{{base64url:86}}
    t1.7eu{{base64url:110}}.{{base64url:86}}
  ignores: |
    t1.9{{alnum:30}}

yandex-static-key:
  service: yandex-cloud
  kind: static access key
  anchor: YCAJE
  pattern: '(?<![+/])YCAJE[\w-]{20}(?![\w+/=-])'
  reveal: key_pair
  unverified: true
  matches: |
    YCAJE{{base64url:20}}
  ignores: |
    YCAJE{{alnum:8}}

# A client has two tokens of this shape, and a host name that looks like a third.
akamai-client-token:
  service: akamai
  kind: API client
  anchor: akab-
  pattern: 'akab-[0-9a-z]{16}-[0-9a-z]{16}(?![.\w])(?=[\s\S]{0,300}?akab-[0-9a-z]{16}-[0-9a-z]{16}(?![.\w]))'
  source: https://github.com/akamai/AkamaiOPEN-edgegrid-python/blob/HEAD/README.md
  matches: |
    access_token = [[akab-{{lower:16}}-{{lower:16}}]] client_token = akab-{{lower:16}}-{{lower:16}}
  ignores: |
    host = akab-{{lower:16}}-{{lower:16}}.luna.akamaiapis.net

tigris-secret-key:
  service: tigris
  kind: secret access key
  anchor: tsec_
  pattern: 'tsec_(?![a-z_-]{20}|[A-Z_-]{20})[\w+-]{60,90}'
  source: https://github.com/tigrisdata/tigris-os-docs/blob/HEAD/docs/objects/upload-via-html-form.md
  matches: |
    tsec_{{base64url:70}}
  ignores: |
    tsec_name_of_the_token_in_the_settings_of_the_team

terraform-api-token:
  service: terraform
  kind: API token
  anchor: '.atlasv1.'
  lead: 14
  pattern: '[0-9A-Za-z]{14}\.atlasv1\.[\w=-]{50,120}'
  source: https://github.com/hashicorp/terraform-provider-tfe/blob/HEAD/internal/client/config_test.go
  matches: |
    {{alnum:14}}.atlasv1.{{alnum:67}}
  ignores: |
    {{alnum:14}}.atlasv1.{{alnum:8}}

pulumi-access-token:
  service: pulumi
  kind: access token
  anchor: pul-
  pattern: 'pul-[0-9a-f]{40}'
  source: https://github.com/pulumi/pulumi-pulumiservice/blob/HEAD/sdk/dotnet/Api/Tokens/PersonalToken.cs
  matches: |
    pul-{{hex:40}}
  ignores: |
    pul-{{alnum:8}}

openshift-access-token:
  service: kubernetes
  kind: OpenShift access token
  anchor: sha256~
  pattern: 'sha256~(?![a-z_-]{20}|[A-Z_-]{20})[\w-]{43}'
  source: https://github.com/openshift/oauth-server/blob/HEAD/pkg/server/crypto/sha256.go
  matches: |
    sha256~{{base64url:43}}
  ignores: |
    sha256~{{alnum:8}}

k3s-cluster-token:
  service: kubernetes
  kind: k3s cluster token
  anchor: K10
  pattern: 'K10[0-9a-f]{64}::(?:(?:server|node):[\w.+/=-]{6,200}|[0-9a-z]{6}\.[0-9a-z]{16})'
  signs: joins-cluster
  source: https://github.com/k3s-io/docs/blob/HEAD/docs/cli/token.md
  gate: 'K10[0-9a-f]{8}'
  matches: |
    K10{{hex:64}}::server:{{hex:32}}
    K10{{hex:64}}::node:{{hex:32}}
    K10{{hex:64}}::{{lower:6}}.{{lower:16}}
  ignores: |
    net::server::start

rancher-api-token:
  service: kubernetes
  kind: Rancher API token
  anchor: kubeconfig-u
  pattern: 'kubeconfig-u(?:ser)?-[0-9a-z.-]{5,40}:[0-9a-z]{54}'
  unverified: true
  matches: |
    kubeconfig-user-{{lower:10}}:{{lower:54}}
    kubeconfig-u-{{lower:15}}:{{lower:54}}
  ignores: |
    kubeconfig-user-{{lower:10}}

docker-swarm-join-token:
  service: docker-swarm
  kind: join token
  anchor: SWMTKN-
  pattern: 'SWMTKN-(?:1|2-[01])-[0-9a-z]{50}-[0-9a-z]{25}'
  source: https://github.com/moby/swarmkit/blob/HEAD/README.md
  matches: |
    SWMTKN-1-{{lower:50}}-{{lower:25}}
  ignores: |
    SWMTKN-1-{{lower:50}}

docker-swarm-unlock-key:
  service: docker-swarm
  kind: unlock key
  anchor: SWMKEY-1-
  pattern: 'SWMKEY-1-[0-9A-Za-z+/]{43}'
  source: https://github.com/moby/swarmkit/blob/HEAD/manager/encryption/encryption.go
  matches: |
    SWMKEY-1-{{base64:43}}
  ignores: |
    SWMKEY-1-{{alnum:8}}

softlayer-api-key:
  service: softlayer
  kind: API key
  anchor: softlayer.com/soap/
  pattern: 'softlayer\.com/soap/v3(?:\.1)?/(?P<secret>[0-9a-z]{64})'
  unverified: true
  matches: |
    https://api.softlayer.com/soap/v3.1/[[{{hex:64}}]]
  ignores: |
    https://api.softlayer.com/soap/v3.1/SoftLayer_Account
