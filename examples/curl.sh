#!/bin/sh
# Sends a message, and reads its reply as server-sent events. Scope: GENERATE.
set -eu

post_graphql() {
  curl --silent --show-error --fail-with-body --no-buffer "${THREADKEEP_URL:-http://127.0.0.1:4000}/graphql" \
    --header "Authorization: Bearer $THREADKEEP_KEY" --header 'Content-Type: application/json' "$@"
}

response=$(post_graphql --data '{
  "query": "mutation ($text: String!) { sendMessage(input: { text: $text }) { reply { id } } }",
  "variables": { "text": "Hello from curl" }
}')
echo "$response"
reply=$(echo "$response" | grep -o '"id":"[0-9a-f-]*"')

post_graphql --header 'Accept: text/event-stream' --data '{
  "query": "subscription ($id: ID!) { replyStream(swipeId: $id) { ... on ReplyDelta { text } ... on ReplyEnded { swipe { status } } } }",
  "variables": { '"$reply"' }
}'
