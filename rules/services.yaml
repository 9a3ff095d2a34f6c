# Facts about services. A service that a token rule or store names needs no entry of its own.
# Every value is a list separated by spaces.
#   names     other spellings in variable names, lower case, without separators
#   env       variables that the service's own tool reads, the one that wins first
#   host      the name under which its own domains are reported
#   hosts     the vendor's own domains; all count as the one `host`, or as none
#   labels    parts of a host name that mark a self-hosted instance
#   schemes   URL schemes
#   commands  its command-line programs
#   is        model-provider; common-word (a variable that mentions it is not its key);
#             gatekeeper (its keys open every approval gate); cloud (a cloud or a cluster, so
#             that a key for it is an error even at home)
# `env` ranks variables that are alternatives. One that only belongs to the service goes under
# `names`, which also knows it inside a longer name: `renderapi` covers PROD_RENDER_API_KEY.
aws: {names: amazon s3, hosts: amazonaws.com, commands: aws sam cdk s3cmd, is: cloud}
gcp: {names: google gcloud cloudsdk gcs, hosts: googleapis.com gcr.io pkg.dev, commands: gcloud gsutil bq, is: cloud}
azure: {names: arm azurerm azuread azapi, hosts: azure.com azurecr.io, commands: az azd, is: cloud}
kubernetes: {names: kube k8s kubeconfig, commands: kubectl helm, is: cloud}
github: {names: gh ghcr, env: GH_TOKEN GITHUB_TOKEN, host: github.com, hosts: github.com ghcr.io githubusercontent.com, labels: github ghe, commands: gh}
gitlab: {names: glab, env: GITLAB_TOKEN GITLAB_ACCESS_TOKEN, host: gitlab.com, hosts: gitlab.com, labels: gitlab, commands: glab}
bitbucket: {host: bitbucket.org, hosts: bitbucket.org, labels: bitbucket}
git: {is: common-word}
ssh: {schemes: ssh sftp, commands: ssh scp sftp}
docker: {names: dockerhub, host: docker.io, hosts: docker.io docker.com, commands: docker podman}
postgres: {names: pg postgresql pgpassword, env: PGPASSWORD, schemes: postgres postgresql postgis, commands: psql pg_dump pg_restore dropdb}
mysql: {names: mariadb, env: MYSQL_PWD, schemes: mysql mysql2 mariadb, commands: mysql mysqldump mysqladmin mariadb}
mongodb: {names: mongo, schemes: mongodb, commands: mongo mongosh}
redis: {names: valkey, schemes: redis rediss valkey, commands: redis-cli}
sqlserver: {names: mssql, schemes: mssql sqlserver, commands: sqlcmd}
rabbitmq: {names: amqp, schemes: amqp amqps}
smtp: {schemes: smtp smtps}
ftp: {schemes: ftp ftps}
stripe: {env: STRIPE_API_KEY, hosts: stripe.com, commands: stripe}
cloudflare: {names: cf wrangler, env: CLOUDFLARE_API_TOKEN, hosts: cloudflare.com, commands: wrangler}
openai: {env: OPENAI_API_KEY, hosts: openai.com, is: model-provider}
anthropic: {names: claude, env: ANTHROPIC_AUTH_TOKEN ANTHROPIC_API_KEY, hosts: anthropic.com, is: model-provider}
soot: {env: SOOT_OPERATOR_TOKEN SOOT_API_TOKEN, is: common-word gatekeeper}

# Package registries
npm: {names: npmjs yarn pnpm nodeauth, host: registry.npmjs.org, hosts: npmjs.org npmjs.com yarnpkg.com, commands: npm pnpm yarn bun}
pypi: {names: twine pip uvpublish uvindex poetryhttp flit hatchindex, env: TWINE_PASSWORD, host: pypi.org, hosts: pypi.org, commands: twine pip uv poetry}
testpypi: {hosts: test.pypi.org}
crates-io: {names: cargoregistry cargoregistries, env: CARGO_REGISTRY_TOKEN, hosts: crates.io, commands: cargo}
rubygems: {names: gemhost, env: GEM_HOST_API_KEY, host: rubygems.org, hosts: rubygems.org, commands: gem bundle}
maven: {names: ossrh sonatype, commands: mvn}
gradle: {names: gradlepublish, is: common-word}
nuget: {host: nuget.org, hosts: nuget.org, commands: nuget}
packagist: {names: composerauth, commands: composer}
cloudsmith: {env: CLOUDSMITH_API_KEY, hosts: cloudsmith.io}
artifactory: {names: jfrog, labels: jfrog artifactory, commands: jf}
ansible: {commands: ansible-galaxy}

# Clouds and hosting
alibaba: {names: aliyun alicloud, hosts: aliyuncs.com, commands: aliyun, is: cloud}
backblaze: {names: b2application b2app b2key b2account, hosts: backblazeb2.com, commands: b2}
digitalocean: {names: doctl, env: DIGITALOCEAN_ACCESS_TOKEN, hosts: digitalocean.com digitaloceanspaces.com, commands: doctl, is: cloud}
fastly: {env: FASTLY_API_TOKEN, commands: fastly}
firebase: {commands: firebase}
fly: {names: flyio flyctl flyapi flyaccess flytoken, env: FLY_ACCESS_TOKEN FLY_API_TOKEN, hosts: fly.io, commands: fly flyctl, is: common-word}
heroku: {env: HEROKU_API_KEY, hosts: heroku.com, commands: heroku}
hetzner: {names: hcloud, env: HCLOUD_TOKEN, hosts: hetzner.cloud, commands: hcloud, is: cloud}
ibm: {names: ibmcloud bluemix, env: IBMCLOUD_API_KEY IC_API_KEY, commands: ibmcloud, is: cloud}
linode: {env: LINODE_CLI_TOKEN, hosts: linode.com linodeobjects.com, commands: linode-cli, is: cloud}
netlify: {env: NETLIFY_AUTH_TOKEN, hosts: netlify.com, commands: netlify}
ngrok: {env: NGROK_AUTHTOKEN, commands: ngrok}
oci: {hosts: oraclecloud.com, commands: oci, is: cloud}
openstack: {names: osapplicationcredential, env: OS_PASSWORD OS_TOKEN, commands: openstack, is: cloud}
ovh: {is: cloud}
railway: {env: RAILWAY_TOKEN RAILWAY_API_TOKEN, hosts: railway.app railway.com, commands: railway}
render: {names: renderapi, env: RENDER_API_KEY, hosts: render.com, is: common-word}
scaleway: {names: scw, env: SCW_SECRET_KEY, hosts: scaleway.com scw.cloud, commands: scw, is: cloud}
softlayer: {env: SL_API_KEY, commands: slcli, is: cloud}
tencent: {is: cloud}
upcloud: {is: cloud}
vercel: {env: VERCEL_TOKEN, hosts: vercel.com, commands: vercel}
vultr: {commands: vultr-cli, is: cloud}
yandex-cloud: {is: cloud}
gandi: {}
godaddy: {}
namecheap: {}

# Infrastructure and delivery
age: {names: sopsage, commands: sops age, is: common-word}
argocd: {env: ARGOCD_AUTH_TOKEN, labels: argocd, commands: argocd}
circleci-job: {is: common-word}
codecov: {}
consul: {env: CONSUL_HTTP_TOKEN, commands: consul}
docker-swarm: {is: cloud}
doppler: {env: DOPPLER_TOKEN, commands: doppler}
drone: {names: dronetoken dronerpc, env: DRONE_TOKEN, commands: drone, is: common-word}
expo: {names: expotoken expoaccess, env: EXPO_TOKEN, commands: eas expo, is: common-word}
gitea: {names: forgejo, labels: gitea forgejo, commands: tea}
gitlab-ci: {is: common-word}
harness: {names: harnessapi harnessplatform, is: common-word}
jenkins: {labels: jenkins}
nomad: {env: NOMAD_TOKEN, commands: nomad, is: cloud}
octopus: {names: octopusapi octopuscli, is: common-word}
phase: {names: phaseservice, is: common-word}
pulumi: {env: PULUMI_ACCESS_TOKEN, host: api.pulumi.com, hosts: pulumi.com, commands: pulumi}
rclone: {commands: rclone}
terraform: {names: tfe tfc tftoken tfapi, host: app.terraform.io, hosts: terraform.io, commands: terraform tofu terragrunt}
travis: {names: travisci travistoken travisapi, commands: travis, is: common-word}
vault: {names: vaulttoken vaultsecretid vaultroot vaultunseal, env: VAULT_TOKEN, commands: vault, is: common-word}

# Data
algolia: {hosts: algolia.net algolia.com}
astra: {names: astradb, is: common-word}
clickhouse: {schemes: clickhouse clickhouses, commands: clickhouse-client}
cloudant: {labels: cloudant cloudantnosqldb}
databricks: {env: DATABRICKS_TOKEN, labels: databricks azuredatabricks, commands: databricks}
elastic-cloud: {env: EC_API_KEY, hosts: elastic-cloud.com}
elasticsearch: {names: elastic, labels: elasticsearch}
kafka: {schemes: kafka, commands: kcat}
ldap: {schemes: ldap ldaps, commands: ldapsearch ldapmodify ldapdelete}
neon: {hosts: neon.tech, commands: neonctl}
oracle: {schemes: oracle, commands: sqlplus}
planetscale: {names: pscale, commands: pscale}
snowflake: {names: snowsql, schemes: snowflake, labels: snowflakecomputing, commands: snow snowsql}
supabase: {env: SUPABASE_ACCESS_TOKEN, hosts: supabase.com, commands: supabase}
turso: {schemes: libsql, commands: turso}
upstash: {names: qstash}

# Models and agents
anyscale: {is: model-provider}
baidu: {names: qianfan, is: model-provider}
brave: {hosts: search.brave.com}
cartesia: {is: model-provider}
cerebras: {is: model-provider}
cohere: {env: CO_API_KEY, hosts: cohere.com cohere.ai, is: model-provider}
deepgram: {is: model-provider}
deepseek: {hosts: deepseek.com, is: model-provider}
elevenlabs: {is: model-provider}
fal: {env: FAL_KEY, is: model-provider}
fireworks: {is: model-provider}
gemini: {env: GEMINI_API_KEY, is: model-provider}
groq: {hosts: groq.com, is: model-provider}
huggingface: {names: hf, env: HF_TOKEN HUGGING_FACE_HUB_TOKEN, hosts: huggingface.co hf.co, commands: hf huggingface-cli, is: model-provider}
jina: {is: model-provider}
luma: {names: lumaai, is: model-provider}
mistral: {hosts: mistral.ai, is: model-provider}
moonshot: {is: model-provider}
nvidia: {is: model-provider}
openrouter: {hosts: openrouter.ai, is: model-provider}
perplexity: {is: model-provider}
replicate: {names: replicateapi, env: REPLICATE_API_TOKEN, is: model-provider common-word}
together: {names: togetherai togetherapi, env: TOGETHER_API_KEY, is: model-provider common-word}
voyage: {names: voyageai voyageapi, env: VOYAGE_API_KEY, is: model-provider common-word}
xai: {hosts: x.ai, is: model-provider}
cursor: {names: cursorapi, env: CURSOR_API_KEY, hosts: cursor.sh, is: common-word}
mcp: {is: common-word}

# Payments
braintree: {}
mercury: {names: mercuryapi, is: common-word}
paypal: {hosts: paypal.com}
plaid: {hosts: plaid.com}
polar: {names: polaraccess polarwebhook, is: common-word}
ramp: {names: rampclient, is: common-word}
razorpay: {hosts: razorpay.com}
square: {names: squareup squareaccess squareapplication squarewebhook, hosts: squareup.com, is: common-word}

# Mail, messages and monitoring
courier: {names: courierauth courierapi, is: common-word}
datadog: {names: ddapi ddapp ddapplication, hosts: datadoghq.com datadoghq.eu}
kit: {names: convertkit, env: KIT_API_KEY, is: common-word}
mailgun: {hosts: mailgun.net mailgun.org}
matrix: {names: matrixaccess, is: common-word}
meta: {names: facebook metaaccess metaapp, is: common-word}
pagerduty: {hosts: pagerduty.com}
postmark: {hosts: postmarkapp.com}
resend: {names: resendapi, env: RESEND_API_KEY, is: common-word}
segment: {names: segmentwrite segmentapi, is: common-word}
sentry: {hosts: sentry.io, commands: sentry-cli}
slack: {hosts: slack.com}
splunk: {}
twilio: {hosts: twilio.com, commands: twilio}
vonage: {names: nexmo}

# Work and identity
airtable: {hosts: airtable.com}
asana: {hosts: asana.com}
atlassian: {names: jira confluence}
auth0: {labels: auth0}
linear: {names: linearapi linearaccess, hosts: linear.app, is: common-word}
make: {env: MAKE_API_KEY MAKE_API_TOKEN, is: common-word}
notion: {hosts: notion.com notion.so}
okta: {labels: okta}
outline: {names: outlineapi, is: common-word}
plane: {names: planeapi, is: common-word}
permit: {names: permitapi permitio, is: common-word}
readme: {names: rdme readmeapi, is: common-word}
salesforce: {names: sfdx, commands: sf sfdx}
sanity: {names: sanityauth sanityapi sanitytoken sanitywrite sanityread, env: SANITY_AUTH_TOKEN, is: common-word}
zendesk: {labels: zendesk}
dependency-track: {}
gmail: {}
truenas: {}
