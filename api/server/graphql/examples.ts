/** GraphiQL's default document. A test runs every operation in it. */
export const EXAMPLES = `# Threadkeep's API. Press ▶ and choose an operation.
#
# If you are signed in to the web client, you are signed in here.
# Otherwise put this under Headers: { "Authorization": "Bearer YOUR_KEY" }

query RecentConversations {
  conversations(first: 5) {
    nodes {
      id
      title
      messages(last: 2) {
        nodes { role text swipeCount }
      }
    }
  }
}

# Starts a conversation, and returns without waiting for the reply.
mutation Send {
  sendMessage(input: { text: "Explain GraphQL subscriptions in two sentences." }) {
    conversation { id title }
    reply { id status }
  }
}

# Start this, and then send a message from another tab.
subscription WatchChanges {
  events {
    kind
    conversation { title }
    message { role text }
  }
}

# Under Variables, put the reply's id from Send: { "swipeId": "…" }
# It works during the reply and long after it.
subscription WatchReply($swipeId: ID!) {
  replyStream(swipeId: $swipeId) {
    cursor
    ... on ReplyDelta { kind text }
    ... on ReplyEnded { swipe { status text } }
  }
}
`;
