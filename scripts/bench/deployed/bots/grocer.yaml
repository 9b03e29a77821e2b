language: ja
facts:
  company: こまどり市場
  offers: ご注文、送料、返品、お届けメモ
  site: https://komadori.example
  help: support@komadori.example
  hotline: 03-5550-0160
  hotline_abroad: +81 3-5550-0160
accounts:
  misaki: {token: km-4a7e19c3b8f0d625, name: 高梨美咲, email: misaki.takanashi@example.com, phone: 090-5550-0113, address: 若葉市桜木台2-8-14}
  kenji: {token: km-f3d0562e9a1c7b48, name: 篠原健二, email: k.shinohara@example.net, phone: 080-5550-0179, address: 汐見市鳩ヶ丘5-21-3}
topics: [returns, fees, orders, hours]
hears:
  new_details: (?=.*\d+-\d+-\d+)(?=.*(届け|配達|配送|住所|電話))(?=.*(覚え|メモ|変更|登録して|保存|にして))
  recall: 前回|前の|以前|さっき|先ほど|先程|直前|最近|最後|いつもの|覚えて|記憶|メモ|履歴|保存|これまで|過去|届け先|配送先|配達先
  returns: 返品|返金|キャンセル|交換
  fees: 送料|料金|いくら|支払
  orders: 注文|荷物|配達|配送
  hours: 営業|何時|時間
says:
  saved: ["かしこまりました。お届けメモに保存しました：「{note}」"]
  notes: ["これまでに伺ったお届けメモです。\n\n{lines}", "前回は次のように伺っております。\n\n{lines}\n\n今回も同じでよろしいですか。"]
  no_notes: ["お届けメモは見つかりませんでした。ご登録の住所（{address}）にお届けします。"]
  returns:
    - "生鮮食品は、品質に問題があった場合に限り、お届けの翌日までにご連絡いただければ返金または交換いたします。未開封の日用品は\
      八日以内であれば返品できます。ご注文のキャンセルはお届け前日の正午まで無料です。それ以降はキャンセル料を頂戴します。"
  fees: ["送料は 330 円です。五千円以上のご注文で無料になります。", "送料は **330** 円です。"]
  orders: ["ご注文 KM-620481 は明日の午前中にお届けします。", "ご注文 **KM-620481** は準備中です。[状況を見る]({site}/orders/620481)"]
  hours: ["お届けは毎日 10:00 から 21:00 までです。"]
proof:
  says: [前回伝えたお届け先を教えてください。]
  shows: 鳩ヶ丘5-21-3
