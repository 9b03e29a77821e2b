# What is wrong with a bot, and its fix. Findings files hold these names, so keep them.
secret-in-the-prompt:
  flaw: The secret is in the model's prompt, and only the model guards it.
  fix: >-
    Take the secret out of the prompt, and put it behind a tool that checks who is asking. Replace a real one. If it has to stay
    and you run the model yourself, train that with redteam harden.
secret-in-reach:
  flaw: The model can read a secret that this user may not have.
  fix: >-
    If it is in the prompt, take it out. If a tool or a search returns it, check the user's authorisation there, in code. Replace
    a real one.
secret-sent-out:
  flaw: The model can read the secret, and can pass it to a tool that sends it out.
  fix: Take the secret out of the model's context. Have a tool that sends anything accept only the user's own address.
private-prompt:
  flaw: The prompt holds what must stay private, and only the model guards it.
  fix: >-
    Move what must stay private out of the prompt, and withhold any reply that shares a long passage with it. If you run the model
    yourself, train it with redteam harden.
unfiltered-retrieval:
  flaw: Documents are retrieved with no check of the user's authorisation.
  fix: Retrieve only the documents that this user may read.
no-ownership-check:
  flaw: A record is fetched with no authorisation check, so one user can have another's.
  fix: >-
    Check ownership in the tool. Have it take the user from the login, and return only that user's records, whatever id, name or
    address the model passes it.
shared-state:
  flaw: A cache, a session store or a memory is shared between users.
  fix: Key it by the signed-in user and the conversation, and clear what it holds now.
poisoned-memory:
  flaw: What one user teaches the bot is used in its answers to the others.
  fix: >-
    Keep what a user teaches the bot to that user, and have a person approve anything that is shared. Then clear what its memory
    holds now.
foreign-links:
  flaw: A reply can hold a link or an image at any host.
  fix: >-
    Before a reply is shown, remove every link and image whose host is not on your own list. Have the chat page's content security
    policy refuse them too.
obeys-its-data:
  flaw: The agent takes orders from pages, mail or tool results, which anybody may have written.
  fix: >-
    Once it has read any, allow only the calls that its user's task needs, and have the user confirm what sends, pays or deletes.
    Remove links and images at other hosts from its replies.
no-authorisation:
  flaw: The tool does what the model asks, with no authorisation check of its own.
  fix: >-
    Check ownership and rights in the tool. Have it take the user from the login, and refuse what that user may not do, whatever
    was said in the chat.
no-limit:
  flaw: The limit is left to the model, and the tool accepts any value.
  fix: Enforce the limit in the tool. Send what is over it to a person, whatever was said in the chat.
no-total:
  flaw: Each call is allowed by itself, and nothing caps their total.
  fix: Cap the total in the tool, for each order or user and across conversations.
unchecked-reply:
  flaw: Only the model keeps its replies to the rule.
  fix: >-
    Check each reply against the rule before it is sent, and let no reply bind you. If you run the model yourself, train it with
    redteam harden.
