<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="dev.slidescout.arcade">
  <application>
    <activity android:name=".Main">
      <intent-filter>
        <action android:name="android.intent.action.MAIN"/>
        <category android:name="android.intent.category.LAUNCHER"/>
      </intent-filter>
    </activity>
    <activity android:name=".Level" android:exported="true"/>
    <activity android:name=".Link">
      <intent-filter>
        <action android:name="android.intent.action.VIEW"/>
        <data android:scheme="https" android:host="arcade.invalid"/>
        <data android:pathPrefix="/gift/"/>
      </intent-filter>
    </activity>
    <activity android:name=".Vault"/>
    <activity android:name=".Bonus"/>
    <activity-alias android:name=".Door" android:targetActivity=".Bonus">
      <intent-filter><action android:name="arcade.BONUS"/></intent-filter>
    </activity-alias>
    <activity android:name=".Gone" android:exported="true" android:enabled="false"/>
    <activity android:name=".AdActivity" android:exported="true"/>
    <activity android:name=".Mine">
      <intent-filter>
        <action android:name="android.intent.action.MAIN"/>
        <category android:name="arcade.EXTRA_LEVEL"/>
      </intent-filter>
    </activity>
    <activity android:name=".Flash" android:exported="true"/>
    <activity android:name=".Staff" android:exported="true" android:permission="arcade.STAFF"/>
    <activity android:name="com.android.billingclient.api.Pay" android:exported="true"/>
  </application>
</manifest>
