# Chat, SMS, push, social networks, and webhooks whose URL is the credential.

slack-bot-token:
  service: slack
  kind: bot token
  anchor: xoxb-
  pattern: 'xoxb-(?:[0-9]{1,16}-){1,5}[0-9A-Za-z]{10,64}'
  source: https://github.com/slackapi/java-slack-sdk/blob/HEAD/bolt-docker-examples/echo-command-app/README.md
  matches: |
    xoxb-{{digits:13}}-{{digits:13}}-{{alnum:24}}
    xoxb-{{digits:12}}-{{alnum:24}}
  ignores: |
    xoxb-your-bot-token
    xoxb-1-token

slack-user-token:
  service: slack
  kind: user token
  anchor: xoxp-
  pattern: 'xoxp-(?:[0-9]{1,16}-){1,5}[0-9A-Za-z]{6,64}'
  source: https://github.com/slackapi/java-slack-sdk/blob/HEAD/docs/english/guides/web-api-basics.md
  matches: |
    xoxp-{{digits:12}}-{{digits:12}}-{{digits:13}}-{{hex:32}}
  ignores: |
    xoxp-your-user-token

slack-legacy-token:
  service: slack
  kind: legacy token
  anchor: xoxa- xoxo- xoxr- xoxs-
  pattern: 'xox[aors]-(?:[0-9]{1,16}-){1,5}[0-9A-Za-z]{8,146}'
  unverified: true
  matches: |
    xoxa-2-{{digits:12}}-{{digits:12}}-{{digits:12}}-{{hex:32}}
    xoxo-{{digits:12}}-{{digits:12}}-{{digits:12}}-{{hex:32}}
    xoxr-{{digits:12}}-{{hex:32}}
    xoxs-{{digits:12}}-{{digits:12}}-{{digits:12}}-{{hex:64}}
  ignores: |
    xoxa-2-{{alnum:6}}

slack-browser-session-token:
  service: slack
  kind: browser session token
  anchor: xoxc-
  pattern: 'xoxc-(?:[0-9]{1,16}-){1,5}[0-9A-Za-z]{32,80}'
  unverified: true
  matches: |
    xoxc-{{digits:12}}-{{digits:13}}-{{digits:13}}-{{hex:64}}
  ignores: |
    xoxc-{{alnum:6}}

slack-session-cookie:
  service: slack
  kind: session cookie
  anchor: xoxd-
  pattern: 'xoxd-[0-9A-Za-z%+/]{60,600}={0,2}'
  unverified: true
  matches: |
    xoxd-{{alnum:60}}%2B{{alnum:80}}%3D
    xoxd-{{base64:140}}
  ignores: |
    xoxd-{{alnum:6}}

slack-app-level-token:
  service: slack
  kind: app-level token
  anchor: xapp-
  pattern: 'xapp-[0-9]-(?P<principal>[0-9A-Z]{8,14})-[0-9]{8,16}-[0-9A-Za-z]{32,80}'
  source: https://github.com/slackapi/java-slack-sdk/blob/HEAD/docs/english/guides/socket-mode.md
  matches: |
    xapp-1-A{{upper:10}}-{{digits:13}}-{{hex:64}}
  ignores: |
    xapp-1-your-app-token

slack-rotating-access-token:
  service: slack
  kind: rotating access token
  anchor: xoxe.xox
  pattern: 'xoxe\.xox[bp]-[0-9]-[0-9A-Za-z]{100,400}'
  rotates: true
  source: https://github.com/slackapi/java-slack-sdk/blob/HEAD/slack-api-client/src/test/java/test_locally/api/methods/OAuthTest.java
  matches: |
    xoxe.xoxp-1-{{alnum:165}}
    xoxe.xoxb-1-{{alnum:165}}
  ignores: |
    xoxe.xoxp-1-{{alnum:6}}

slack-refresh-token:
  service: slack
  kind: refresh token
  anchor: xoxe-
  pattern: 'xoxe-[0-9]-[0-9A-Za-z]{100,400}'
  source: https://github.com/slackapi/java-slack-sdk/blob/HEAD/slack-api-client/src/test/java/test_locally/api/methods/OAuthTest.java
  matches: |
    xoxe-1-{{alnum:146}}
  ignores: |
    xoxe-1-{{alnum:6}}

slack-incoming-webhook:
  service: slack
  kind: incoming webhook
  anchor: 'hooks.slack.com/services/ hooks.slack-gov.com/services/'
  lead: 8
  pattern: '(?:https://)?hooks\.slack(?:-gov)?\.com/services/(?P<account>T\w{2,14})/B\w{2,14}/\w{12,64}'
  source: https://github.com/slackapi/java-slack-sdk/blob/HEAD/slack-api-client/src/test/java/test_with_remote_apis/IncomingWebhooksTest.java
  matches: |
    https://hooks.slack.com/services/T{{upper:10}}/B{{upper:10}}/{{alnum:24}}
    hooks.slack.com/services/T{{upper:8}}/B{{upper:8}}/{{alnum:24}}
  ignores: |
    https://hooks.slack.com/services/T{{upper:10}}/B{{upper:10}}/${SECRET}

slack-workflow-webhook:
  service: slack
  kind: workflow webhook
  anchor: 'hooks.slack.com/triggers/ hooks.slack.com/workflows/'
  lead: 8
  pattern: '(?:https://)?hooks\.slack\.com/(?:triggers|workflows)/(?P<account>[TE][0-9A-Z]{6,14})/(?:A[0-9A-Z]{6,14}/)?[0-9]{8,20}/[0-9A-Za-z]{20,64}'
  source: https://github.com/slackapi/node-slack-sdk/blob/HEAD/packages/webhook/src/WebhookTrigger.test.ts
  matches: |
    https://hooks.slack.com/triggers/T{{upper:10}}/{{digits:13}}/{{hex:32}}
    https://hooks.slack.com/workflows/T{{upper:10}}/A{{upper:10}}/{{digits:18}}/{{alnum:24}}
  ignores: |
    https://hooks.slack.com/triggers/T{{alnum:6}}

# No prefix: the bot's id in base64, a timestamp and a signature.
# The gate skips a timestamp that is a lower-case word, as in a dotted name.
discord-bot-token:
  service: discord
  kind: bot token
  anchor: '.'
  lead: 28
  gate: '[MNO][DTjz][\w-]{21,26}\.[\w-]{6}\.'
  pattern: '[MNO][0-9A-Za-z_-]{22,27}\.(?![a-z]{5})[0-9A-Za-z_-]{6}\.(?=[0-9a-z_-]{0,40}[A-Z])[0-9A-Za-z_-]{27,40}'
  source: https://github.com/discord/discord-api-docs/blob/HEAD/developers/reference.mdx
  matches: |
    <<base64url 1{{digits:18}}>>.G{{base64url:5}}.{{base64url:38}}
    <<base64url 7{{digits:17}}>>.X{{base64url:5}}.K{{base64url:26}}
    <<base64url 8{{digits:17}}>>.c2{{base64url:4}}.K{{base64url:26}}
  ignores: |
    MT{{alnum:24}}.G{{base64url:5}}.{{base64url:12}}
    NotificationChannelGroup.config.default_notification_channel

discord-webhook:
  service: discord
  kind: webhook
  anchor: 'discord.com/api/ discordapp.com/api/'
  lead: 15
  pattern: '(?:https://)?(?:(?:ptb|canary)\.)?discord(?:app)?\.com/api/(?:v[0-9]{1,2}/)?webhooks/(?P<principal>[0-9]{16,20})/[0-9A-Za-z_-]{60,90}'
  source: https://github.com/discord/discord-api-docs/blob/HEAD/developers/topics/oauth2.mdx
  matches: |
    https://discord.com/api/webhooks/{{digits:19}}/{{base64url:68}}
    https://canary.discordapp.com/api/v10/webhooks/{{digits:18}}/{{base64url:68}}
  ignores: |
    https://discord.com/api/webhooks/{{digits:19}}/token

telegram-bot-token:
  service: telegram
  kind: bot token
  anchor: ':AA'
  lead: 15
  pattern: '(?:bot)?(?P<secret>(?P<principal>[0-9]{6,12}):AA[0-9A-Za-z_-]{32,34})'
  unverified: true
  matches: |
    {{digits:10}}:AA{{base64url:33}}
    https://api.telegram.org/bot[[{{digits:9}}:AA{{base64url:33}}]]/getMe
  ignores: |
    {{digits:10}}:AA{{base64url:12}}

# Telegram promises no AA after the colon, though issued tokens have it.
telegram-bot-token-loose:
  service: telegram
  kind: bot token
  anchor: ':'
  lead: 13
  gate: '\d{8}:[\w-]{35}'
  pattern: '(?<![:.-])(?:bot)?(?P<secret>(?P<principal>[0-9]{8,10}):(?!AA)(?=[0-9a-z_-]{0,34}[A-Z])(?=[0-9A-Z_-]{0,34}[a-z])[0-9A-Za-z_-]{35})(?![_-])'
  guess: true
  unverified: true
  matches: |
    {{digits:10}}:Bq{{base64url:32}}k
  ignores: |
    arn:aws:sns:us-east-1:{{digits:10}}:Bq{{base64url:33}}
    {{digits:10}}:{{hex:35}}

# A SID is half of a login. The secret beside it has no shape.
twilio-auth-token:
  service: twilio
  kind: auth token
  anchor: AC
  gate: 'AC[0-9a-z]{32}'
  pattern: 'AC[0-9a-z]{32}'
  reveal: key_pair
  source: https://github.com/twilio/twilio-oai/blob/HEAD/spec/json/twilio_iam_v1.json
  matches: |
    AC{{hex:32}}
  ignores: |
    AC{{HEX:32}}
    AC{{hex:38}}

twilio-api-key:
  service: twilio
  kind: API key
  anchor: SK
  gate: 'SK[0-9a-z]{32}'
  pattern: 'SK[0-9a-z]{32}'
  reveal: key_pair
  source: https://github.com/twilio/twilio-oai/blob/HEAD/spec/json/twilio_iam_v1.json
  matches: |
    SK{{hex:32}}
  ignores: |
    SK{{hex:20}}

telnyx-api-key:
  service: telnyx
  kind: API key
  anchor: KEY01
  pattern: 'KEY01[0-9A-F]{30}_[0-9A-Za-z]{16,32}'
  unverified: true
  matches: |
    KEY01{{HEX:30}}_{{alnum:22}}
  ignores: |
    KEY01{{HEX:30}}

microsoft-teams-incoming-webhook:
  service: microsoft-teams
  kind: incoming webhook
  anchor: '.webhook.office.com/webhook'
  lead: 71
  pattern: 'https://(?P<host>[0-9a-z-]{1,63}\.webhook\.office\.com)/webhookb2/[0-9a-f@-]{73}/IncomingWebhook/[0-9a-f]{32}/[0-9a-f-]{36}(?:/[0-9A-Za-z_-]{20,80})?'
  unverified: true
  matches: |
    https://acme.webhook.office.com/webhookb2/{{uuid}}@{{uuid}}/IncomingWebhook/{{hex:32}}/{{uuid}}/V2{{base64url:44}}
    https://acme.webhook.office.com/webhookb2/{{uuid}}@{{uuid}}/IncomingWebhook/{{hex:32}}/{{uuid}}
  ignores: |
    https://acme.webhook.office.com/webhookb2/{{alnum:6}}

microsoft-teams-legacy-webhook:
  service: microsoft-teams
  kind: incoming webhook
  anchor: 'outlook.office.com/webhook outlook.office365.com/webhook'
  lead: 8
  pattern: 'https://outlook\.office(?:365)?\.com/webhook(?:b2)?/[0-9a-f@-]{73}/IncomingWebhook/[0-9a-f]{32}/[0-9a-f-]{36}'
  unverified: true
  matches: |
    https://outlook.office.com/webhook/{{uuid}}@{{uuid}}/IncomingWebhook/{{hex:32}}/{{uuid}}
    https://outlook.office365.com/webhook/{{uuid}}@{{uuid}}/IncomingWebhook/{{hex:32}}/{{uuid}}
  ignores: |
    https://outlook.office.com/webhook/{{uuid}}

google-chat-webhook:
  service: google-chat
  kind: webhook
  anchor: 'https://chat.googleapis.com/v1/spaces/'
  pattern: 'https://chat\.googleapis\.com/v1/spaces/[0-9A-Za-z_-]{8,20}/messages\?key=[0-9A-Za-z_-]{39}&token=[0-9A-Za-z%_-]{40,70}'
  unverified: true
  matches: |
    https://chat.googleapis.com/v1/spaces/{{alnum:11}}/messages?key=AIza{{base64url:35}}&token={{base64url:43}}
  ignores: |
    https://chat.googleapis.com/v1/spaces/{{alnum:6}}

lark-bot-webhook:
  service: lark
  kind: bot webhook
  anchor: 'https://open.feishu.cn/open-apis/bot/ https://open.larksuite.com/open-apis/bot/'
  pattern: 'https://open\.(?:feishu\.cn|larksuite\.com)/open-apis/bot/v2/hook/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  unverified: true
  matches: |
    https://open.feishu.cn/open-apis/bot/v2/hook/{{uuid}}
    https://open.larksuite.com/open-apis/bot/v2/hook/{{uuid}}
  ignores: |
    https://open.feishu.cn/open-apis/bot/v2/hook/{{alnum:6}}

dingtalk-robot-webhook:
  service: dingtalk
  kind: robot webhook
  anchor: 'https://oapi.dingtalk.com/robot/'
  pattern: 'https://oapi\.dingtalk\.com/robot/send\?access_token=[0-9a-f]{64}'
  unverified: true
  matches: |
    https://oapi.dingtalk.com/robot/send?access_token={{hex:64}}
  ignores: |
    https://oapi.dingtalk.com/robot/send?access_token={{alnum:6}}

wecom-robot-webhook:
  service: wecom
  kind: robot webhook
  anchor: 'https://qyapi.weixin.qq.com/cgi-bin/webhook/'
  pattern: 'https://qyapi\.weixin\.qq\.com/cgi-bin/webhook/send\?key=[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  unverified: true
  matches: |
    https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={{uuid}}
  ignores: |
    https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={{alnum:6}}

matrix-access-token:
  service: matrix
  kind: access token
  anchor: syt_
  pattern: 'syt_[0-9A-Za-z+/]{2,340}_[A-Za-z]{20}_[0-9A-Za-z]{6}'
  source: https://github.com/element-hq/synapse/blob/HEAD/synapse/handlers/auth.py
  matches: |
    syt_<<base64url {{lower:6}}>>_{{letters:20}}_{{alnum:6}}
  ignores: |
    syt_access_token

webex-access-token:
  service: webex
  kind: access token
  anchor: _
  lead: 64
  pattern: '[0-9A-Za-z]{64}_[0-9A-Z]{4}_[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'
  gate: '_[0-9A-Z]{4}_[0-9a-f]{8}'
  unverified: true
  matches: |
    <<base64 {{uuid}}{{hex:8}}-{{hex:3}}>>_PF84_{{uuid}}
    {{alnum:64}}_P0A1_{{uuid}}
    {{alnum:64}}_A52D_{{uuid}}
  ignores: |
    {{alnum:8}}_PF84_{{uuid}}

# Base64 of "tok:" and an id.
intercom-access-token:
  service: intercom
  kind: access token
  anchor: dG9rOj dG9rOm
  pattern: 'dG9rO[jm][0-9A-Za-z+/]{52,54}={0,2}'
  unverified: true
  matches: |
    <<base64 tok:{{hex:8}}_{{hex:4}}_{{hex:4}}_{{hex:4}}_{{hex:12}}:1:0>>
  ignores: |
    dG9rOj{{alnum:6}}

onesignal-app-api-key:
  service: onesignal
  kind: app API key
  anchor: os_v2_app_
  pattern: 'os_v2_app_[0-9a-z]{90,120}'
  unverified: true
  matches: |
    os_v2_app_{{lower:103}}
  ignores: |
    os_v2_app_{{alnum:6}}

onesignal-organisation-api-key:
  service: onesignal
  kind: organisation API key
  anchor: os_v2_org_
  pattern: 'os_v2_org_[0-9a-z]{90,120}'
  signs: all-apps
  unverified: true
  matches: |
    os_v2_org_{{lower:103}}
  ignores: |
    os_v2_org_{{alnum:6}}

ntfy-access-token:
  service: ntfy
  kind: access token
  anchor: tk_
  pattern: 'tk_(?=[a-z]{0,28}[0-9])[0-9a-z]{29}'
  source: https://github.com/binwiederhier/ntfy/blob/HEAD/user/manager.go
  matches: |
    tk_7{{lower:28}}
  ignores: |
    tk_messagebox

# Here pk means a key for published templates, and it is secret.
courier-api-key:
  service: courier
  kind: API key
  anchor: pk_prod_ dk_prod_
  pattern: '[pd]k_prod_[0-9A-Z]{28}'
  unverified: true
  matches: |
    pk_prod_{{upper:28}}
  ignores: |
    pk_prod_{{lower:28}}

# Facebook, WhatsApp and ads. A token has no + / =, which base64 of binary data does.
meta-access-token:
  service: meta
  kind: access token
  anchor: EAA
  gate: 'EAA[0-9B-Za-z][0-9A-Za-z]{86}'
  pattern: '(?<![+/])EAA(?=[0-9A-Z]{0,80}[a-z])(?![0-9A-Za-z]{0,400}AAAAA)[0-9A-Za-z]{90,600}(?![0-9A-Za-z+/=])'
  unverified: true
  matches: |
    EAAG{{alnum:40}}ZB{{alnum:150}}
    EAAB{{alnum:90}}ZA{{alnum:90}}ZDZD
  ignores: |
    EAAC{{HEX:120}}
    EAAG{{alnum:40}}ZB{{alnum:150}}+{{alnum:20}}
    EAAG{{alnum:20}}AAAAAAZB{{alnum:150}}
    EAAQ{{alnum:700}}

meta-instagram-access-token:
  service: meta
  kind: Instagram or Threads access token
  anchor: IGQV IGQW IGAA THAA
  pattern: '(?<![+/])(?:IGQ[VW]|IGAA|THAA)(?![0-9A-Za-z_-]{0,300}AAAAA)[0-9A-Za-z_-]{130,300}(?![+/=])'
  unverified: true
  matches: |
    IGQW{{alnum:170}}
    IGAA{{alnum:175}}
  ignores: |
    IGQW{{alnum:6}}

twitter-bearer-token:
  service: twitter
  kind: bearer token
  anchor: '%3D'
  lead: 91
  pattern: 'A{21}[0-9A-Za-z%]{30,70}%3D[0-9A-Za-z]{40,60}'
  gate: '%3D[0-9A-Za-z]{40}'
  unverified: true
  matches: |
    AAAAAAAAAAAAAAAAAAAAA{{alnum:38}}%3D{{alnum:50}}
  ignores: |
    {{alnum:59}}%3D{{alnum:50}}

twitch-chat-token:
  service: twitch
  kind: chat token
  anchor: 'oauth:'
  pattern: 'oauth:(?P<secret>(?=[a-z]{0,29}[0-9])[0-9a-z]{30})'
  unverified: true
  matches: |
    oauth:[[7{{lower:29}}]]
  ignores: |
    urn:ietf:params:oauth:grant-type

linkedin-client-secret:
  service: linkedin
  kind: client secret
  anchor: WPL_AP1.
  pattern: 'WPL_AP1\.[0-9A-Za-z]{16}\.[0-9A-Za-z+/]{6}=='
  unverified: true
  matches: |
    WPL_AP1.{{alnum:16}}.{{base64:6}}==
  ignores: |
    WPL_AP1.{{alnum:6}}

pinterest-access-token:
  service: pinterest
  kind: access token
  anchor: pina_
  pattern: 'pina_[0-9A-Z]{60,200}'
  unverified: true
  matches: |
    pina_{{upper:96}}
  ignores: |
    pina_{{alnum:6}}

nostr-private-key:
  service: nostr
  kind: private key
  anchor: nsec1
  pattern: 'nsec1[0-9a-z]{58}'
  source: https://github.com/nostr-protocol/nips/blob/HEAD/19.md
  matches: |
    nsec1{{lower:58}}
  ignores: |
    npub1{{lower:58}}
